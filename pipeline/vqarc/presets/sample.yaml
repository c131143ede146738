# The demonstration that the repository itself runs.
{}
