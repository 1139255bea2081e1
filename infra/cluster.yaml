# A Dask cluster; see docs/cluster.md. It runs any code that it is sent, so it does not start without its
# key, and takes no connection that lacks it.
name: artm-cluster

x-node: &node
  build:
    context: ..
    dockerfile: infra/Dockerfile
  entrypoint: [dask]
  init: true
  restart: unless-stopped
  secrets: [key]
  environment:
    DASK_DISTRIBUTED__COMM__REQUIRE_ENCRYPTION: "True"
    DASK_DISTRIBUTED__COMM__TLS__CA_FILE: /run/secrets/key
    DASK_DISTRIBUTED__COMM__TLS__SCHEDULER__CERT: /run/secrets/key
    DASK_DISTRIBUTED__COMM__TLS__WORKER__CERT: /run/secrets/key
    DASK_DISTRIBUTED__COMM__TLS__CLIENT__CERT: /run/secrets/key
    # Dask always opens an HTTP port, with no authentication. These leave nothing on it.
    DASK_DISTRIBUTED__SCHEDULER__HTTP__ROUTES: "[]"
    DASK_DISTRIBUTED__WORKER__HTTP__ROUTES: "[]"

services:
  scheduler:
    <<: *node
    command:
      [scheduler, --protocol=tls, --host=scheduler, --port=8786, --no-dashboard, "--dashboard-address=127.0.0.1:0"]
    ports:
      - ${ARTM_LISTEN:-127.0.0.1}:8786:8786

  worker:
    <<: *node
    # With a limit, Dask would count mapped files against it and pause the worker.
    command:
      - worker
      - tls://scheduler:8786
      - --protocol=tls
      - --interface=eth0
      - --nthreads=${ARTM_THREADS:-1}
      - --memory-limit=0
      - --no-dashboard
      - --dashboard-address=127.0.0.1:0
    deploy:
      replicas: ${ARTM_WORKERS:-2}
    depends_on: [scheduler]

secrets:
  key:
    environment: ARTM_CLUSTER_PEM
