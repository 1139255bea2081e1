# The platform for a team; see docs/team.md. It does not start without the two passwords.
name: artm

x-service: &service
  build:
    context: ..
    dockerfile: infra/Dockerfile
  init: true
  restart: unless-stopped

x-server-environment: &server-environment
  ARTM_PASSWORD: ${ARTM_PASSWORD:?set ARTM_PASSWORD, the password of the UIs}
  PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD, the password of the database}

x-patience: &patience
  interval: 10s
  start_period: 3m

services:
  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: artm
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD, the password of the database}
      POSTGRES_INITDB_ARGS: --auth-host=scram-sha-256 --encoding=UTF8
    volumes:
      - postgres:/var/lib/postgresql/data
      - ./databases.sql:/docker-entrypoint-initdb.d/databases.sql:ro
    healthcheck:
      <<: *patience
      test: [CMD, pg_isready, --host=postgres, --username=artm]

  prefect:
    <<: *service
    command: [prefect, --host=prefect, --port=4200, "--database=postgresql+asyncpg://artm@postgres/prefect"]
    environment: *server-environment
    ports:
      - ${ARTM_LISTEN:-127.0.0.1}:4200:4200
    volumes:
      - prefect:/state
    depends_on:
      postgres: {condition: service_healthy}
    healthcheck:
      <<: *patience
      test: [CMD, python, -m, artm_flows.servers.health, --host=prefect, --port=4200, prefect]

  mlflow:
    <<: *service
    command: [mlflow, --host=mlflow, --port=5000, "--database=postgresql+psycopg2://artm@postgres/mlflow"]
    environment: *server-environment
    ports:
      - ${ARTM_LISTEN:-127.0.0.1}:5000:5000
    volumes:
      - mlflow:/state
    depends_on:
      postgres: {condition: service_healthy}
    healthcheck:
      <<: *patience
      test: [CMD, python, -m, artm_flows.servers.health, --host=mlflow, --port=5000, mlflow]

  worker:
    <<: *service
    command: [worker]
    environment:
      PREFECT_API_URL: http://prefect:4200/api
      PREFECT_API_AUTH_STRING: artm:${ARTM_PASSWORD:?set ARTM_PASSWORD, the password of the UIs}
      MLFLOW_TRACKING_URI: http://mlflow:5000
      MLFLOW_TRACKING_USERNAME: artm
      MLFLOW_TRACKING_PASSWORD: ${ARTM_PASSWORD:?set ARTM_PASSWORD, the password of the UIs}
      TZ: ${TZ:-UTC}
    volumes:
      - worker:/state
      - ${ARTM_DATA:-./data}:/data:ro
    depends_on:
      prefect: {condition: service_healthy}
      mlflow: {condition: service_healthy}

volumes:
  postgres:
  prefect:
  mlflow:
  worker:
