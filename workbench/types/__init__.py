"""SQL types: their spelling, their Arrow form, their text form and how they convert."""
