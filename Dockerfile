FROM rust:1.95-bookworm AS build
RUN apt-get update && apt-get install -y --no-install-recommends npm
WORKDIR /source
COPY . .
RUN cargo build --release --locked

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --uid 10001 perene \
    && install -d -o perene -m 700 /data
COPY --from=build /source/target/release/perene /usr/local/bin/
USER perene
WORKDIR /data
VOLUME /data
ENV PERENE_LISTEN=0.0.0.0:8000
EXPOSE 8000
ENTRYPOINT ["perene"]
