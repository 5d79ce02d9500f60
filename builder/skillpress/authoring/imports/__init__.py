"""Bringing skills in from elsewhere, keeping them current, and giving them back."""
