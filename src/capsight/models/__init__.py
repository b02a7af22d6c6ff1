"""Trained models: making, saving, loading and describing them."""
