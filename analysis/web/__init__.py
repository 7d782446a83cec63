"""The charts and the style that the monitor, quality.html and the viewer share."""
