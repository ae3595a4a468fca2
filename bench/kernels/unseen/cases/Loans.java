import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.MonthDay;
import java.time.YearMonth;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Business logic with BigDecimal and java.time: repayment schedules of loans, statements and a monthly forecast. */
public final class Loans implements Harness.Case {
    private record Loan(String borrower, BigDecimal principal, BigDecimal yearlyRate, LocalDate start, int months) {}

    private record Instalment(LocalDate due, BigDecimal interest, BigDecimal repayment, BigDecimal balance) {}

    private static final Set<MonthDay> HOLIDAYS =
            Set.of(MonthDay.of(1, 1), MonthDay.of(5, 1), MonthDay.of(12, 25), MonthDay.of(12, 26));
    private static final BigDecimal DAYS_A_YEAR = BigDecimal.valueOf(365), MONTHS_A_YEAR = BigDecimal.valueOf(12);
    private static final DateTimeFormatter DATE = DateTimeFormatter.ofPattern("dd.MM.uuuu");

    private final List<String> applications = new ArrayList<>();

    Loans() {
        String[] names = Inputs.words(171, 900);
        int[] draws = Inputs.ints(172, names.length, 1_000_000);
        for (int i = 0; i < names.length; i++) {
            int draw = draws[i];
            applications.add(names[i] + ";" + (2000 + draw / 4) + ".00;0.0" + (150 + draw % 800) + ";"
                    + LocalDate.of(2020, 1, 1).plusDays(draw % 2000) + ";" + 12 * (1 + draw % 15));
        }
    }

    private static Loan parse(String line) {
        String[] fields = line.split(";");
        return new Loan(fields[0], new BigDecimal(fields[1]), new BigDecimal(fields[2]), LocalDate.parse(fields[3]),
                Integer.parseInt(fields[4]));
    }

    private static LocalDate nextBusinessDay(LocalDate date) {
        while (date.getDayOfWeek() == DayOfWeek.SATURDAY || date.getDayOfWeek() == DayOfWeek.SUNDAY
                || HOLIDAYS.contains(MonthDay.from(date))) {
            date = date.plusDays(1);
        }
        return date;
    }

    private static BigDecimal annuity(Loan loan) {
        BigDecimal rate = loan.yearlyRate().divide(MONTHS_A_YEAR, MathContext.DECIMAL64);
        BigDecimal growth = BigDecimal.ONE.add(rate).pow(loan.months(), MathContext.DECIMAL128);
        return loan.principal().multiply(rate).multiply(growth)
                .divide(growth.subtract(BigDecimal.ONE), 2, RoundingMode.HALF_UP);
    }

    private static List<Instalment> schedule(Loan loan) {
        List<Instalment> instalments = new ArrayList<>();
        BigDecimal payment = annuity(loan), balance = loan.principal();
        LocalDate previous = loan.start();
        for (int month = 1; month <= loan.months(); month++) {
            LocalDate due = nextBusinessDay(loan.start().plusMonths(month));
            BigDecimal days = BigDecimal.valueOf(ChronoUnit.DAYS.between(previous, due));
            BigDecimal interest =
                    balance.multiply(loan.yearlyRate()).multiply(days).divide(DAYS_A_YEAR, 2, RoundingMode.HALF_EVEN);
            BigDecimal repayment = month == loan.months() ? balance : payment.subtract(interest).min(balance);
            balance = balance.subtract(repayment);
            instalments.add(new Instalment(due, interest, repayment, balance));
            previous = due;
        }
        return instalments;
    }

    @Override
    public long iterate() {
        Map<YearMonth, BigDecimal> income = new TreeMap<>();
        long sum = 0;
        for (String application : applications) {
            Loan loan = parse(application);
            StringBuilder statement = new StringBuilder(loan.borrower());
            for (Instalment instalment : schedule(loan)) {
                income.merge(YearMonth.from(instalment.due()), instalment.interest(), BigDecimal::add);
                if (instalment.due().getMonthValue() == 12) {
                    statement.append('\n').append(DATE.format(instalment.due()));
                    statement.append(' ').append(instalment.balance().toPlainString());
                }
            }
            sum = sum * 31 + statement.toString().hashCode();
        }
        return sum + income.toString().hashCode();
    }

    public static void main(String[] args) throws Exception {
        Harness.measure(new Loans(), args);
    }
}
