"""What every stage builds on: params, tables, pictures, models and the store."""
