- name: javascript
  title: JavaScript
  optional: true
  aliases: [js, node, nodejs]
  extensions: [.js, .mjs, .cjs]
  install: "Node.js (Debian: apt install nodejs)"
  probe: [node, -p, "'Node.js ' + process.versions.node + '\\ntool ' + process.execPath"]
  version: '^Node\.js \S+'
  tool: '^tool (.+)'
  read: [/usr/share/nodejs, /etc/ssl/openssl.cnf, /etc/pki/tls/openssl.cnf, /etc/crypto-policies, /usr/share/crypto-policies]
  compile: ["{tool}", --check, "{main}"]
  # The stack's size is in KiB, and a little under the real one, so that overflow is an exception.
  run: ["{tool}", "--stack-size={stack_mib}000", "--max-old-space-size={memory_mib}", --max-semi-space-size=8, --v8-pool-size=1, "{main}"]
  memory_allowance_mib: 80
  out_of_memory: 'JavaScript heap out of memory|Array buffer allocation failed|Fatal (?:process|JavaScript) (?:OOM|out of memory|invalid size)'
  failure_line: '^(\w*(?:Error|Exception)\b.*)'
  missing_module: 'Cannot find (?:module|package) ''([^'']+)'''
  sample: |
    console.log("ok");
