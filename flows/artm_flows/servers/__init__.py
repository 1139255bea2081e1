"""The local Prefect and MLflow servers: starting, guarding and stopping them."""
