public class Hot {
    static int hotLoop(int rounds) {
        int value = 1;
        for (int i = 0; i < rounds; i++)
            value = value * 31 + (i ^ value >> 3);
        return value;
    }

    public static void main(String[] arguments) {
        int sum = 0;
        for (int i = 0; i < 20000; i++)
            sum += hotLoop(20000);
        System.out.println("/tmp/perf-" + ProcessHandle.current().pid() + ".map " + (sum & 0));
    }
}
