version: "2"
run:
  timeout: 30m
  allow-parallel-runners: true
linters:
  default: standard
  enable: [depguard, errorlint, gochecknoinits, misspell, modernize, unconvert]
  exclusions:
    presets: [std-error-handling]
  settings:
    misspell:
      ignore-rules: [averageifs] # a spreadsheet function
    depguard:
      # Imports point down the layers of docs/architecture.md. Tests may reach up.
      rules:
        admin:
          files: ["**/internal/admin/**", "!$test"]
          deny:
            - {pkg: github.com/cabinet/cabinet/internal/cli, desc: a higher layer}
        app:
          files: ["**/internal/app/**", "!$test"]
          deny:
            - {pkg: github.com/cabinet/cabinet/internal/cli, desc: a higher layer}
            - {pkg: github.com/cabinet/cabinet/internal/admin, desc: a higher layer}
        gateway:
          files: ["**/internal/gateway/**", "!$test"]
          deny:
            - {pkg: github.com/cabinet/cabinet/internal/cli, desc: a higher layer}
            - {pkg: github.com/cabinet/cabinet/internal/admin, desc: a higher layer}
            - {pkg: github.com/cabinet/cabinet/internal/app, desc: a higher layer}
        channel:
          files: ["**/internal/channel/**", "!$test", "!**/channeltest/**"]
          deny:
            - {pkg: github.com/cabinet/cabinet/internal/cli, desc: a higher layer}
            - {pkg: github.com/cabinet/cabinet/internal/admin, desc: a higher layer}
            - {pkg: github.com/cabinet/cabinet/internal/app, desc: a higher layer}
            - {pkg: github.com/cabinet/cabinet/internal/gateway, desc: a higher layer}
        work:
          files: ["**/internal/work/**", "!$test"]
          deny:
            - {pkg: github.com/cabinet/cabinet/internal/cli, desc: a higher layer}
            - {pkg: github.com/cabinet/cabinet/internal/admin, desc: a higher layer}
            - {pkg: github.com/cabinet/cabinet/internal/app, desc: a higher layer}
            - {pkg: github.com/cabinet/cabinet/internal/gateway, desc: a higher layer}
            - {pkg: github.com/cabinet/cabinet/internal/channel, desc: a higher layer}
        engine:
          files: ["**/internal/engine/**", "!$test"]
          deny:
            - {pkg: github.com/cabinet/cabinet/internal/cli, desc: a higher layer}
            - {pkg: github.com/cabinet/cabinet/internal/admin, desc: a higher layer}
            - {pkg: github.com/cabinet/cabinet/internal/app, desc: a higher layer}
            - {pkg: github.com/cabinet/cabinet/internal/gateway, desc: a higher layer}
            - {pkg: github.com/cabinet/cabinet/internal/channel, desc: a higher layer}
            - {pkg: github.com/cabinet/cabinet/internal/work, desc: a higher layer}
        store:
          files: ["**/internal/store/**", "!$test"]
          deny:
            - {pkg: github.com/cabinet/cabinet/internal/cli, desc: a higher layer}
            - {pkg: github.com/cabinet/cabinet/internal/admin, desc: a higher layer}
            - {pkg: github.com/cabinet/cabinet/internal/app, desc: a higher layer}
            - {pkg: github.com/cabinet/cabinet/internal/gateway, desc: a higher layer}
            - {pkg: github.com/cabinet/cabinet/internal/channel, desc: a higher layer}
            - {pkg: github.com/cabinet/cabinet/internal/work, desc: a higher layer}
            - {pkg: github.com/cabinet/cabinet/internal/engine, desc: a higher layer}
        tool:
          files: ["**/internal/tool/**", "!$test"]
          deny:
            - {pkg: github.com/cabinet/cabinet/internal/cli, desc: a higher layer}
            - {pkg: github.com/cabinet/cabinet/internal/admin, desc: a higher layer}
            - {pkg: github.com/cabinet/cabinet/internal/app, desc: a higher layer}
            - {pkg: github.com/cabinet/cabinet/internal/gateway, desc: a higher layer}
            - {pkg: github.com/cabinet/cabinet/internal/channel, desc: a higher layer}
            - {pkg: github.com/cabinet/cabinet/internal/work, desc: a higher layer}
            - {pkg: github.com/cabinet/cabinet/internal/engine, desc: a higher layer}
            - {pkg: github.com/cabinet/cabinet/internal/store, desc: a higher layer}
        text:
          files: ["**/internal/text/**", "!$test"]
          deny:
            - {pkg: github.com/cabinet/cabinet/internal/cli, desc: a higher layer}
            - {pkg: github.com/cabinet/cabinet/internal/admin, desc: a higher layer}
            - {pkg: github.com/cabinet/cabinet/internal/app, desc: a higher layer}
            - {pkg: github.com/cabinet/cabinet/internal/gateway, desc: a higher layer}
            - {pkg: github.com/cabinet/cabinet/internal/channel, desc: a higher layer}
            - {pkg: github.com/cabinet/cabinet/internal/work, desc: a higher layer}
            - {pkg: github.com/cabinet/cabinet/internal/engine, desc: a higher layer}
            - {pkg: github.com/cabinet/cabinet/internal/store, desc: a higher layer}
            - {pkg: github.com/cabinet/cabinet/internal/tool, desc: a higher layer}
        llm:
          files: ["**/internal/llm/**", "!$test"]
          deny:
            - {pkg: github.com/cabinet/cabinet/internal/cli, desc: a higher layer}
            - {pkg: github.com/cabinet/cabinet/internal/admin, desc: a higher layer}
            - {pkg: github.com/cabinet/cabinet/internal/app, desc: a higher layer}
            - {pkg: github.com/cabinet/cabinet/internal/gateway, desc: a higher layer}
            - {pkg: github.com/cabinet/cabinet/internal/channel, desc: a higher layer}
            - {pkg: github.com/cabinet/cabinet/internal/work, desc: a higher layer}
            - {pkg: github.com/cabinet/cabinet/internal/engine, desc: a higher layer}
            - {pkg: github.com/cabinet/cabinet/internal/store, desc: a higher layer}
            - {pkg: github.com/cabinet/cabinet/internal/tool, desc: a higher layer}
            - {pkg: github.com/cabinet/cabinet/internal/text, desc: a higher layer}
        platform:
          files: ["**/internal/platform/**", "!$test"]
          deny:
            - {pkg: github.com/cabinet/cabinet/internal/cli, desc: a higher layer}
            - {pkg: github.com/cabinet/cabinet/internal/admin, desc: a higher layer}
            - {pkg: github.com/cabinet/cabinet/internal/app, desc: a higher layer}
            - {pkg: github.com/cabinet/cabinet/internal/gateway, desc: a higher layer}
            - {pkg: github.com/cabinet/cabinet/internal/channel, desc: a higher layer}
            - {pkg: github.com/cabinet/cabinet/internal/work, desc: a higher layer}
            - {pkg: github.com/cabinet/cabinet/internal/engine, desc: a higher layer}
            - {pkg: github.com/cabinet/cabinet/internal/store, desc: a higher layer}
            - {pkg: github.com/cabinet/cabinet/internal/tool, desc: a higher layer}
            - {pkg: github.com/cabinet/cabinet/internal/text, desc: a higher layer}
            - {pkg: github.com/cabinet/cabinet/internal/llm, desc: a higher layer}
formatters:
  enable: [gofmt]
