- name: ruby
  title: Ruby
  optional: true
  aliases: [rb]
  extensions: [.rb]
  line_comment: "#"
  install: "Ruby (Debian: apt install ruby)"
  probe: [ruby, --disable-gems, -rrbconfig, -e, 'puts "Ruby " + RUBY_VERSION, "tool " + RbConfig.ruby']
  version: '^Ruby \S+'
  tool: '^tool (.+)'
  # Parts of the library, such as prime and matrix, are gems.
  read: [/usr/share/rubygems-integration, /var/lib/gems, /usr/share/ruby, /usr/share/rubygems, /usr/share/gems]
  # Ruby's own stack holds about 10,000 calls unless it is told otherwise.
  env: ["RUBY_THREAD_VM_STACK_SIZE={stack_mib}000000"]
  compile: ["{tool}", --disable-gems, -W0, -c, "{main}"]
  run: ["{tool}", "{main}"]
  memory_allowance_mib: 16
  out_of_memory: 'NoMemoryError|failed to allocate memory'
  failure_line: '^\S.*?:\d+:in [`''].*?'': (.*)'
  missing_module: 'cannot load such file -- (\S+)'
  sample: |
    puts "ok"
