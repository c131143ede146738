"""Tables, pictures, the store and the model hub."""
