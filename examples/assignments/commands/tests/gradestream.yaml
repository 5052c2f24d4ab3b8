build: make
tests:
  - {name: file, run: printf 'a\nb\n' > two.txt && ./count two.txt, output: "2"}
  - {name: missing, run: ./count none.txt, output: cannot open none.txt, exit: 1}
