"""Well-known technologies, by the names under which people write about them."""

from __future__ import annotations

# The first spelling is the name. These are found in any letter case.
_UNMISTAKABLE = """
Python, JavaScript, TypeScript, Java, Kotlin, Scala, Clojure, Haskell, OCaml, Erlang, Perl, PHP,
Lua, C++, C#, F#, Objective-C, Fortran, COBOL, PowerShell, Bash, Zsh, WebAssembly|Wasm, CUDA, SQL,
Node.js|NodeJS, Deno, .NET|dotnet, ASP.NET, JVM, CPython, PyPy, LLVM, GCC, GraalVM,
PostgreSQL|Postgres, MySQL, MariaDB, SQLite|SQLite3, SQL Server|MSSQL, MongoDB|Mongo, Redis, Valkey,
Memcached|Memcache, Cassandra, ScyllaDB, DynamoDB, CockroachDB, CouchDB, ClickHouse, DuckDB, Neo4j,
Elasticsearch, OpenSearch, Solr, Lucene, InfluxDB, TimescaleDB, RocksDB, LevelDB, etcd, ZooKeeper,
BigQuery, Redshift, Databricks, Supabase, Firebase, Firestore, Turso, libSQL, pgvector, PgBouncer,
Qdrant, Pinecone, Weaviate, DocumentDB, ElastiCache, MinIO, Ceph, Hadoop, Flink, dbt, Trino,
Kafka, RabbitMQ, ActiveMQ, ZeroMQ, NATS, MQTT, AMQP, SQS, SNS, Sidekiq, Debezium, Strimzi,
Docker, Docker Compose|docker-compose, Podman, containerd, runc, Kubernetes|K8s, OpenShift,
Kustomize, Istio, Linkerd, Knative, Argo CD|ArgoCD, Tekton, Terraform, OpenTofu, Pulumi, Ansible,
CloudFormation, Nginx, HAProxy, Traefik, systemd, Gunicorn, Uvicorn, Tomcat, Netty,
AWS|Amazon Web Services, Google Cloud|GCP, Azure, Cloudflare, Heroku, Vercel, Netlify, Fly.io,
Fastly, CloudFront, CloudWatch, S3, EC2, ECS, EKS, GKE, RDS, Fargate, Route 53|Route53, OpenStack,
Linux, Ubuntu, Debian, RHEL, CentOS, FreeBSD, macOS, iOS, Android, POSIX, NixOS, Homebrew, eBPF,
Git, GitHub, GitLab, Bitbucket, Gerrit, GitHub Actions, Jenkins, CircleCI, Travis CI, Buildkite,
Dependabot, Jira, VS Code|VSCode, IntelliJ, Xcode, Neovim, Emacs, Figma, SonarQube,
npm, pnpm, PyPI, Conda, uv, Maven, Gradle, Bazel, CMake, NuGet, Webpack, Vite, esbuild, Turborepo,
Lerna, ESLint, mypy, Pylint, Flake8, pytest, Vitest, JUnit, RSpec, Selenium, tox,
Django, FastAPI, SQLAlchemy, Pydantic, NumPy, SciPy, PyTorch, TensorFlow, scikit-learn|sklearn,
Jupyter, ONNX, Jinja|Jinja2, LangChain, MLflow, Kubeflow, KServe, vLLM, Ollama, OpenAI, Anthropic,
Hugging Face|HuggingFace, MCP, Next.js|NextJS, Nuxt, Vue|Vue.js, Svelte, SvelteKit, jQuery, Redux,
React Native, React Router, NestJS, Fastify, Hono, Prisma, Zod, tRPC, Tailwind|TailwindCSS, Sass,
VitePress, Docusaurus, MkDocs, Jekyll, Tauri, SwiftUI, Qt, Spring Boot, Quarkus, Guice, Laravel,
Symfony, WordPress, Tokio, Serde, GraphQL, gRPC, Protobuf|Protocol Buffers, OpenAPI, Avro,
WebSocket|WebSockets, WebRTC, JSON Schema, JSON-RPC, YAML, TOML, XML, JSON, CSV, HTML, CSS,
Markdown, AsciiDoc, SPDX, CycloneDX, OAuth|OAuth2, OpenID Connect|OIDC, SAML, LDAP, JWT|JWTs,
Kerberos, Keycloak, Auth0, Okta, TLS, mTLS, OpenSSL, SSH, DNS, SMTP, IMAP, JMAP, CORS, bcrypt,
Argon2, Sigstore, Prometheus, Grafana, OpenTelemetry|OTel, Datadog, New Relic, Splunk, Kibana,
Logstash, Zipkin, PagerDuty, StatsD, Twilio, SendGrid, PayPal, Shopify, Salesforce, LaunchDarkly
"""
# These are also everyday words, and count only as they are written here.
_ALSO_WORDS = """
Go|Golang|golang, Rust, Ruby, Swift, Dart, Elixir, Zig, Groovy, Bun, React, Angular, Astro, Remix,
Express, Flask, Celery, Rails, Spring, Hibernate, Electron, Flutter, Helm, Vault, Consul, Nomad,
Envoy, Puppet, Packer, Vagrant, Varnish, Caddy, Lambda, Spark, Airflow, Snowflake, Pulsar, Parquet,
Oracle, Stripe, Sentry, Slack, Jaeger, Graphite, Jest, Mocha, Cypress, Playwright, Storybook,
Babel, Biome, Prettier, Ruff, Poetry, Cargo, Yarn, Drizzle, Sphinx, Pandas|pandas, Polars,
Windows, Alpine, Chrome, Firefox, Safari, Nix, Claude, REST, SOAP
"""
# A sentence may well start with one of these as a verb or a plain noun.
_OPENS_SENTENCES = {"Go", "Express", "Spring", "Spark", "Swift", "Windows", "Slack", "Prettier"}


def _spellings(listing: str) -> dict[str, str]:
    entries = [entry.strip().split("|") for entry in listing.split(",")]
    return {spelling: entry[0] for entry in entries for spelling in entry}


_EXACT = _spellings(_ALSO_WORDS)
_ANY_CASE = {each.lower(): name for each, name in _spellings(_UNMISTAKABLE).items()}
_EVERY = _ANY_CASE | {each.lower(): name for each, name in _EXACT.items()}
FIRST_WORDS = {spelling.split()[0] for spelling in _EVERY}


def in_prose(written: str, opens_sentence: bool) -> str | None:
    if opens_sentence and written in _OPENS_SENTENCES:
        return None
    return _EXACT.get(written) or _ANY_CASE.get(written.lower())


def by_name(name: str) -> str | None:
    """For a tag or a key, where `go` can only be the language."""
    return _EVERY.get(name.lower())


def is_also_word(name: str) -> bool:
    return name in _EVERY and name not in _ANY_CASE
