"""Looking into a trained model: search, plots and the HTML explorer."""
