import java.awt.*;
import java.awt.event.*;
import java.io.File;
import java.util.concurrent.Semaphore;
import javax.imageio.ImageIO;
import javax.swing.*;
import javax.swing.table.DefaultTableModel;

public class Basket extends JFrame {
    final DefaultTableModel rows = new DefaultTableModel(new String[] {"Item", "Letters"}, 0);
    final JTextField item = new JTextField(20);
    final JButton add = new JButton("Add");
    final Semaphore focused = new Semaphore(0), added = new Semaphore(0), opened = new Semaphore(0);

    Basket() {
        item.getCaret().setBlinkRate(0);
        item.addFocusListener(new FocusAdapter() {
            @Override
            public void focusGained(FocusEvent event) { focused.release(); }
        });
        add.setFocusable(false);
        add.addActionListener(_ -> {
            rows.addRow(new Object[] {item.getText(), item.getText().length()});
            item.setText("");
            added.release();
        });
        JPanel form = new JPanel();
        form.add(new JLabel("<html><b>New</b> <i>item</i>"));
        form.add(item);
        form.add(add);
        add(form, BorderLayout.NORTH);
        add(new JScrollPane(new JTable(rows)));
        setUndecorated(true);
        setBounds(0, 0, 640, 480);
    }

    @Override
    public void paint(Graphics graphics) {
        super.paint(graphics);
        opened.release();
    }

    static void click(Robot robot, Component target) {
        Point corner = target.getLocationOnScreen();
        robot.mouseMove(corner.x + 10, corner.y + 10);
        robot.mousePress(InputEvent.BUTTON1_DOWN_MASK);
        robot.mouseRelease(InputEvent.BUTTON1_DOWN_MASK);
    }

    public static void main(String[] arguments) throws Exception {
        Basket[] made = new Basket[1];
        EventQueue.invokeAndWait(() -> (made[0] = new Basket()).setVisible(true));
        Basket window = made[0];
        Robot robot = new Robot();
        window.opened.acquire();
        click(robot, window.item);
        window.focused.acquire();
        for (String word : new String[] {"QUINCE", "FIG", "MEDLAR"}) {
            for (char key : word.toCharArray()) {
                robot.keyPress(key);
                robot.keyRelease(key);
            }
            click(robot, window.add);
            window.added.acquire();
        }
        robot.waitForIdle();
        ImageIO.write(robot.createScreenCapture(window.getBounds()), "png", new File("screen.png"));
        System.out.println(window.rows.getDataVector());
        System.exit(0);
    }
}
