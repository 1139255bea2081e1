"""Training and inference with the documents on other machines. The platform supplies the `Cluster`."""
