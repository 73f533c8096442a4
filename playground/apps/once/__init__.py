"""An action that is sent twice is done once."""
