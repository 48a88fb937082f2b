"""ART1 as synchronous Amaranth circuits, with no vendor cells."""
