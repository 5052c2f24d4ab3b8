use std::io::{self, Read};

fn main() {
    let mut input = String::new();
    io::stdin().read_to_string(&mut input).unwrap();
    let mut tokens = input.split_whitespace();
    while let Some(n) = tokens.next() {
        let n: usize = n.parse().unwrap();
        let m: i32 = tokens.next().unwrap().parse().unwrap();
        let mut grid: Vec<Vec<char>> = tokens.by_ref().take(n).map(|row| row.chars().collect()).collect();
        for _ in 0..m.rem_euclid(4) {
            grid = (0..n).map(|i| grid.iter().rev().map(|row| row[i]).collect()).collect();
        }
        for row in grid {
            println!("{}", row.iter().collect::<String>());
        }
    }
}
