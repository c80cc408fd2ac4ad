FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH VERSION=0.0.0-dev
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath \
    -ldflags="-s -w -X github.com/cabinet/cabinet/internal/cli.release=$VERSION" -o /cabinet ./cmd/cabinet

FROM debian:trixie-slim
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates tesseract-ocr \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home cabinet && install -d -o cabinet -m 700 /data
COPY --from=build /cabinet /usr/local/bin/cabinet
COPY LICENSE NOTICE /usr/share/doc/cabinet/
USER cabinet
ENV CABINET_HOME=/data CABINET_HOST=0.0.0.0
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=1m CMD ["cabinet", "status"]
ENTRYPOINT ["cabinet"]
CMD ["serve"]
