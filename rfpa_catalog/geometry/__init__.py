"""What follows from the shapes of rooms alone: walls, doors, stairs, outlook and size."""
