"""Text as bytes and integers: tokenising, scanning, interning and joining."""
