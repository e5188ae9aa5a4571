# What the Doctor knows about particular plugins. To add one, add an entry; only name and package are required.
#
# name         what people call the plugin
# package      its name in package.json
# formerNames  names under which it was once installed
# row          the id of the row that holds its config; failing that, the row that names the package is used
# harness      the npm range of Harness versions, used only if the package declares no such peer
# node         the npm range of Node.js versions, used only if the package declares no engines.node
# settings     the values to check
#   name       what findings call the value
#   from       where the plugin looks, in its own order; the first value that is not blank counts
#                {config: KEY}                 a key of the row's config
#                {env: NAME}                   a variable, also from the Harness's .env files
#                {file: PATH, field: [KEYS]}   a field of a JSON file in the user's folder; movedBy names
#                                              a variable that holds another path, and prefix goes before the value
#                {dependency: true}            how the profile's package.json asks for the package
#   default    the value when no source has one
#   secret     true if the value belongs in no patch
#   rules      the first is reported for which the value `matches`, or `lacks`, a Go regular expression
#                severity   warning or info
#                platform   win32, darwin or linux, if the rule holds only there
#                problem    ends the sentence "<plugin>'s <setting> ..."
#                advice     the consequence, and what to do
# server       the service that the plugin talks to
#   url        the setting that holds its address
#   credential the setting that the plugin sends to it
#   health     paths that must answer with a 2xx status under --online
#   outage     what is lost while it is down

# https://github.com/TIZ36/evo
- name: evo
  package: "@tiz36/evo"
  formerNames: [evo, evo-memory]

# https://github.com/oceanbase/powercontext, in integrations/dsh/plugins/powercontext
- name: PowerContext
  package: powercontext-dsh
  row: powercontext-dsh
  settings:
    - name: baseUrl
      from: [{env: POWERCONTEXT_DSH_BASE_URL}, {config: baseUrl}]
      default: http://127.0.0.1:8000
      rules:
        - matches: /mcp/*$
          severity: warning
          problem: ends in /mcp
          advice: The plugin adds its own paths to the server's root, so its requests miss and nothing is recalled. Take /mcp off.
        - matches: /$
          severity: info
          problem: ends in a slash
          advice: PowerContext asks for an address without one, though the plugin drops it by itself.
    - name: authorization
      from: [{env: POWERCONTEXT_DSH_AUTHORIZATION}, {config: authorization}]
      secret: true
      rules:
        - lacks: (?i)^Bearer +\S+$
          severity: warning
          problem: is not a whole header value
          advice: The plugin sends it as it is, and the server refuses it. Write the word Bearer, a space, and the token.
    - name: package
      from: [{dependency: true}]
      rules:
        - matches: "^link:"
          platform: win32
          severity: info
          problem: is a link to a checkout
          advice: On Windows, remove the plugin before you add a tarball in its place.
  server:
    url: baseUrl
    credential: authorization
    # A server without an inference model calls itself degraded, with status 200.
    health: [/health/live, /health/ready]
    outage: Turns go on without recall.

# https://github.com/volcengine/OpenViking, in examples/dsh-memory-plugin
- name: OpenViking
  package: "@openviking/dsh-memory-plugin"
  row: openviking-memory-runtime
  harness: ">=0.1.0-rc.6 <0.2.0 || ^0.1.5-rc.1"
  node: ^22.19.0 || >=24
  settings:
    - name: endpoint
      from:
        - {config: endpoint}
        - {env: OPENVIKING_URL}
        - {env: OPENVIKING_BASE_URL}
        - {file: .openviking/ovcli.conf, movedBy: OPENVIKING_CLI_CONFIG_FILE, field: [url]}
        - {file: .openviking/ov.conf, movedBy: OPENVIKING_CONFIG_FILE, field: [server, url]}
        - {file: .openviking/ov.conf, movedBy: OPENVIKING_CONFIG_FILE, field: [server, port], prefix: "http://127.0.0.1:"}
      default: http://127.0.0.1:1933
    - name: apiKey
      from:
        - {config: apiKey}
        - {env: OPENVIKING_BEARER_TOKEN}
        - {env: OPENVIKING_API_KEY}
        - {file: .openviking/ovcli.conf, movedBy: OPENVIKING_CLI_CONFIG_FILE, field: [api_key]}
      secret: true
    - name: captureToolResults
      from: [{env: OPENVIKING_CAPTURE_TOOL_RESULTS}, {config: captureToolResults}]
      rules:
        - matches: (?i)^(true|1|yes|on)$
          severity: info
          problem: is switched on
          advice: What tools return is stored on the server, with any secret that a command prints or a file holds.
  server:
    url: endpoint
    credential: apiKey
    health: [/health]
    outage: Turns go on without recall.
