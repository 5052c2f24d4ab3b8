import java.math.BigInteger;
import java.util.Scanner;

public class Right {
    static BigInteger read(Scanner in) {
        return new BigInteger(in.next()).subtract(BigInteger.ONE);
    }

    static String bits(BigInteger value, int n) {
        return value.setBit(n).toString(2).substring(1);
    }

    public static void main(String[] args) {
        Scanner in = new Scanner(System.in);
        StringBuilder out = new StringBuilder();
        int t = in.nextInt();
        for (int k = 1; k <= t; k++) {
            int n = in.nextInt();
            BigInteger a = read(in), x = read(in), b = read(in), y = read(in);
            String places = bits(a.xor(b), n), cards = bits(x.xor(y), n);
            boolean yes = places.concat(places).contains(cards);
            out.append("Case ").append(k).append(yes ? ": Yes\n" : ": No\n");
        }
        System.out.print(out);
    }
}
