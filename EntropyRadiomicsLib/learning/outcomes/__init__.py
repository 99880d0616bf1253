"""What a study predicts, and how predictions of it are judged."""
