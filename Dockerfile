FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH VERSION=0.0.0-dev
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath \
    -ldflags="-s -w -X github.com/cabinet/cabinet/internal/cli.release=$VERSION" -o /cabinet ./cmd/cabinet

# Most MCP servers are started with npx or uvx, so the image has Node.js, Python and uv.
FROM node:24-trixie-slim
COPY --from=ghcr.io/astral-sh/uv:0.9 /uv /uvx /usr/local/bin/
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates python3 tesseract-ocr \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home cabinet && install -d -o cabinet -m 700 /data /home/cabinet
COPY --from=build /cabinet /usr/local/bin/cabinet
COPY LICENSE NOTICE /usr/share/doc/cabinet/
USER cabinet
ENV CABINET_HOME=/data CABINET_HOST=0.0.0.0
# MCP servers keep their sign-ins in the home folder.
VOLUME /data /home/cabinet
EXPOSE 8000
HEALTHCHECK --interval=1m CMD ["cabinet", "status"]
ENTRYPOINT ["cabinet"]
CMD ["serve"]
