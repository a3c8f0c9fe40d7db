"""Rasmussen, Seizilles, Girolami and Kazlauskaite, on inverse Robin problems."""
