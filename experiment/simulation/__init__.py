"""A simulated participant, who goes through the same trial code as a real one."""
