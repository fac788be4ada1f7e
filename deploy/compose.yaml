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
      PERENE_TRUSTED_PROXIES: ${PERENE_TRUSTED_PROXIES:-172.16.0.0/12}
      PERENE_MEDIA_STORE: ${PERENE_MEDIA_STORE:-/data/media}
      # Each of these is passed through where it is set, in the shell or in deploy/.env.
      PERENE_ARTICLE_URL:
      PERENE_PAGE_URL:
      PERENE_PREVIEW_URL:
      PERENE_MEDIA_URL:
      PERENE_MAX_UPLOAD_MB:
      AWS_ACCESS_KEY_ID:
      AWS_SECRET_ACCESS_KEY:
      AWS_REGION:
      AWS_ENDPOINT:
      AWS_ALLOW_HTTP:
      PERENE_HOME_URL:
      PERENE_ADMIN_EMAIL:
      PERENE_ADMIN_PASSWORD:
      PERENE_SIGNUP:
      PERENE_PASSWORDS:
      PERENE_SECOND_FACTOR:
      PERENE_OIDC_ISSUER:
      PERENE_OIDC_CLIENT_ID:
      PERENE_OIDC_CLIENT_SECRET:
      PERENE_OIDC_AUDIENCES:
      PERENE_SMTP_URL:
      PERENE_MAIL_FROM:
      PERENE_PASSWORD_URL:
      PERENE_SLUG_STYLE:
      PERENE_MAX_BODY_CHARS:
      PERENE_ARTICLES_PER_HOUR:
      PERENE_LINKS_PER_HOUR:
      PERENE_RATE_LIMIT:
      PERENE_IDLE_SECONDS:
      PERENE_CORS_ORIGINS:
      PERENE_LINK_DOMAINS:
      PERENE_COUNTRY_HEADER:
      PERENE_LINK_HOSTS:
      PERENE_EMBED_HOSTS:
      PERENE_TRANSLATOR:
      PERENE_TRANSLATOR_URL:
      PERENE_TRANSLATOR_KEY:
      PERENE_TRANSLATOR_MODEL:
      PERENE_WEB_RISK_KEY:
      PERENE_WEB_RISK_URL:
      PERENE_WEBHOOK_ALLOW_PRIVATE:
      PERENE_CACHE_MB:
      PERENE_CDN_MAX_AGE:
      PERENE_LOG:
      PERENE_LOG_FORMAT:
    volumes: ["media:/data"]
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
  media:
