FROM golang:1.27-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN make build

FROM debian:bookworm-slim
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates fonts-liberation chromium chromium-headless-shell chromium-sandbox \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --create-home glass \
 && install -d -o glass /workspace
COPY --from=build /src/bin/glass /usr/local/bin/glass
USER glass
WORKDIR /workspace
ENV GLASS_KEYCHAIN=off
ENTRYPOINT ["glass"]
