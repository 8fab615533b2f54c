"""What all of the maths builds on: array types, errors, long work and the model interface."""
