"""What the data mean. Needs no display and no tracker."""
