# Adds Perl: GRADESTREAM_LANGUAGE_FILE=examples/languages.yaml, for submit and for the workers.
- name: perl
  title: Perl
  extensions: [.pl]
  companions: [.pm]
  line_comment: "#"
  install: "Perl (Debian: apt install perl)"
  probe: [perl, -e, 'print "Perl $^V"']
  read: [/usr/share/perl, /usr/share/perl5]
  compile: ["{tool}", -I., -c, "{main}"]
  run: ["{tool}", -I., "{main}"]
  out_of_memory: '^Out of memory'
  failure_line: '^(.* at \S+ line \d+)'
  sample: |
    print "ok\n";
