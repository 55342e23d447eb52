version: "2"
linters:
  default: standard
  enable: [bodyclose, errorlint, gocritic, misspell, unconvert, usestdlibvars]
  settings:
    misspell:
      locale: UK
      mode: restricted
formatters:
  enable: [gofmt]
