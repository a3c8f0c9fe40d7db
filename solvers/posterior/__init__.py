"""Posteriors, their Laplace approximation and importance sampling."""
