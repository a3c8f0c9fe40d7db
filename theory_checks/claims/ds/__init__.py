"""Dashti and Stuart, on Darcy flow."""
