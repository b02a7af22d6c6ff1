"""Reading frames, and finding the part of each that shows the gut."""
