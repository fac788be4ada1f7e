# Perene on PostgreSQL, for a proxy on this machine to reach. The password goes into a URL, so use letters and digits:
#   POSTGRES_PASSWORD=… PERENE_PUBLIC_URL=https://lk.example.com docker compose -f deploy/compose.yaml up
name: perene

services:
  perene:
    build: ..
    restart: unless-stopped
    stop_grace_period: 45s
    ports: ["127.0.0.1:8000:8000"]
    environment:
      DATABASE_URL: postgres://perene:${POSTGRES_PASSWORD:?choose a password}@postgres/perene
      PERENE_PUBLIC_URL: ${PERENE_PUBLIC_URL:-http://127.0.0.1:8000}
      # Docker's own networks, from which the proxy's connections arrive.
      PERENE_TRUSTED_PROXIES: 172.16.0.0/12
    depends_on:
      postgres: { condition: service_healthy }

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: perene
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password}
    volumes: ["data:/var/lib/postgresql/data"]
    healthcheck:
      test: ["CMD", "pg_isready", "-h", "127.0.0.1", "-U", "perene"]
      interval: 2s
      retries: 30

volumes:
  data:
