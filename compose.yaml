# docker compose up -d, then: docker compose exec cabinet cabinet open
services:
  cabinet:
    build: .
    init: true
    restart: unless-stopped
    stop_grace_period: 15s
    # On loopback only. docs/operating.md puts TLS in front of it.
    ports: ["127.0.0.1:8000:8000"]
    volumes: ["workspace:/data", "home:/home/cabinet"]
    # Each is passed on only if it is set. Keys can also go in the workspace's own .env.
    environment: [ANTHROPIC_API_KEY, DATABASE_URL, UI_BASE_URL, USER_TIMEZONE]

volumes:
  workspace:
  home: # what MCP servers keep, such as their sign-ins
