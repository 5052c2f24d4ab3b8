import java.util.Scanner;

public class Right {
    public static void main(String[] args) {
        Scanner in = new Scanner(System.in);
        StringBuilder out = new StringBuilder();
        while (in.hasNextInt()) {
            int n = in.nextInt();
            int turns = Math.floorMod(in.nextInt(), 4);
            char[][] grid = new char[n][];
            for (int i = 0; i < n; i++) grid[i] = in.next().toCharArray();
            for (; turns > 0; turns--) {
                char[][] turned = new char[n][n];
                for (int i = 0; i < n; i++)
                    for (int j = 0; j < n; j++) turned[i][j] = grid[n - 1 - j][i];
                grid = turned;
            }
            for (char[] row : grid) out.append(row).append('\n');
        }
        System.out.print(out);
    }
}
