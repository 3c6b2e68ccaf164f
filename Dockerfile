FROM --platform=$BUILDPLATFORM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN release/notices > /THIRD_PARTY_NOTICES.txt
ARG TARGETOS TARGETARCH
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath -ldflags="-s -w" -o /reweave ./cmd/reweave

FROM debian:bookworm-slim
# tini reaps what a browser leaves behind.
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates chromium curl fonts-liberation fonts-noto-core tesseract-ocr tini tzdata \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home reweave \
    && install -d -o reweave -g reweave /data
COPY --chmod=755 docker/chromium /usr/local/bin/reweave-chromium
COPY --from=build /reweave /usr/local/bin/reweave
COPY --from=build /src/LICENSE /THIRD_PARTY_NOTICES.txt /usr/share/doc/reweave/

# The database is /data/reweave/reweave.db, unless REWEAVE_DB or DATABASE_URL names another.
ENV CHROME=/usr/local/bin/reweave-chromium XDG_DATA_HOME=/data XDG_CACHE_HOME=/data/cache REWEAVE_LISTEN=:8000
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=30s --timeout=5s --start-period=20s CMD curl -fsS --noproxy '*' "http://127.0.0.1:${REWEAVE_LISTEN##*:}/health"
ENTRYPOINT ["tini", "--", "reweave"]
CMD ["serve"]
