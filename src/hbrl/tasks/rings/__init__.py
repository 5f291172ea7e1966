"""An abstract task whose right action depends on the distance to the border."""
