"""Finding gases and naming them."""
