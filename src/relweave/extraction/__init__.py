"""Text to facts with a trained model, without PyTorch."""
