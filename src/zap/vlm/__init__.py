"""Dossiers, and the vision-language models that name parts and propose an order."""
