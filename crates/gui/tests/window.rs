
#[test]
fn a_pair_of_machines_swap_serial_bytes() {
    let mut student = Student::opens(
        "org 100h\nmov dx, 3F8h\nmov al, 7\nout dx, al\nmov dx, 3FDh\npoll: in al, dx\ntest al, 1\n\
         jz poll\nmov dx, 3F8h\nin al, dx\nmov ah, 4Ch\nint 21h\n",
    );
    student.window.state_mut().as_mut().unwrap().link = asmlab_gui::Link::Pair(None);
    student.window.key_press(Key::F5);
    for _ in 0..1000 {
        student.window.step();
        if student.texts().iter().filter(|text| text.starts_with("Finished")).count() == 2 {
            break;
        }
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    student.sees("Finished with exit code 7");
    student.sees("Second machine");
}
