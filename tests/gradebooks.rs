//! `asmlab grade --gradebook`, and the marks that people enter.

use serde_json::json;

use crate::class::{RIGHT, WRONG, course, text, zip};
use crate::support::{Folder, assert_holds};

const WITH_BOOK: &str = "grade lab class -o out --gradebook book.csv";

/// `book` has `{before>after}` for each cell that should change. No other byte may.
#[track_caller]
fn assert_fills(folder: &Folder, book: &str, encode: fn(&str) -> Vec<u8>, options: &str) -> String {
    let version = |side: usize| -> String {
        book.split(['{', '}']).map(|part| part.split('>').nth(side).unwrap_or(part)).collect()
    };
    folder.write("book.csv", encode(&version(0)));
    let finished = folder.asmlab(&format!("{WITH_BOOK} {options}")).expect(0, &[]);
    let filled = folder.read("out/gradebook.csv");
    assert!(
        filled == encode(&version(1)),
        "{}{}",
        finished.stderr,
        String::from_utf8_lossy(&filled)
    );
    finished.stderr
}

fn utf8(text: &str) -> Vec<u8> {
    text.into()
}

fn with_mark(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").into()
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

fn latin1(text: &str) -> Vec<u8> {
    text.chars().map(|letter| u8::try_from(letter).unwrap()).collect()
}

#[test]
fn canvas_gets_one_column_filled_and_scaled() {
    let folder = course(&[
        ("leeann_11_1_main.asm", RIGHT),
        ("leeann_12_2_main.asm", WRONG),
        ("王伟_13_3_main.asm", RIGHT),
        ("excused_14_4_main.asm", WRONG),
        ("_99_5_main.asm", RIGHT),
    ]);
    let book = "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7),Lab 1 (8),Current Score\r\n\
                ,,,,,,Manual Posting,\r\n\
                \"    Points Possible\",,,,,5.00,10.00,(read only)\r\n\
                \"Lee, Ann\",12,0011,al2,A,4.50,{>3.33},90\r\n\
                \"Lee, Ann\",11,12,al1,A,,{2.00>10},\r\n\
                \"王, 伟\",13,,,\"B \"\"x\"\"\r\ny\",1,\"{>10}\",\r\n\
                Excused,14,,,A,1,EX,\r\n\
                \"Absent, Al\",15,99,,A,1,7.5,";
    for encode in [utf8, with_mark] {
        let said = assert_fills(&folder, book, encode, "");
        let lists = ["no hand-in:\n  Absent, Al (15)\n", "  99 is not in", "(14) is excused"];
        assert_holds(&said, &lists);
        assert_holds(
            &text(&folder, "out/index.html"),
            &["Absent, Al (15)", "99 is not in", "王, 伟"],
        );
    }
    let book = "Student;ID;Section;Quiz (7);Lab (8)\nPoints Possible;;;5,00;12,50\nLee, Ann;12;A;1,5;{>4,17}";
    assert_fills(&folder, book, utf8, "--column lab");
    folder.asmlab(WITH_BOOK).expect(2, &["which column", "Quiz (7)", "Lab (8)"]);
    folder.asmlab(&format!("{WITH_BOOK} --column Quizz")).expect(2, &["`Quiz`"]);
}

#[test]
fn canvas_may_give_first_and_last_names_apart() {
    let folder = course(&[("leeann_11_1_main.asm", RIGHT), ("leeann_12_2_main.asm", WRONG)]);
    let book = "LastName,FirstName,ID,SIS Login ID,Section,Lab 1 (8)\n    Points Possible,,,,,3.00\n\
                Lee,Ann,11,al1,A,{>3}\nLee,Ann,12,al2,A,{>1}\nWu,Bo,13,bw,A,\n";
    assert_holds(&assert_fills(&folder, book, utf8, ""), &["no hand-in:\n  Bo Wu (13)\n"]);
}

#[test]
fn tables_are_read_in_the_code_page_that_they_were_saved_in() {
    let gbk = |text: &str| encoding_rs::GBK.encode(text).0.into_owned();
    let folder = course(&[("王伟.s", RIGHT), ("李娜.s", WRONG)]);
    let entered =
        "id (format 1),name,adjustment,override,comment\n王伟,王伟,,,很好\n李娜,李娜,1,,注释清楚\n";
    folder.write("out/entered.csv", gbk(entered));
    let book = "Name,班级,Lab 1\r\n王伟,计算机一班,{>3}\r\n李娜,计算机二班,{>2}\x1a";
    assert_fills(&folder, book, gbk, "--out-of 3");
    assert_holds(&text(&folder, "out/grades.csv"), &["注释清楚"]);
    assert_fills(&folder, book, |text| utf16(text)[2..].to_vec(), "--out-of 3");

    let spanish = course(&[("11.s", RIGHT)]);
    spanish.write("out/entered.csv", latin1("id (format 1),comment\n11,¡Muy bien!\n"));
    spanish.asmlab("grade lab class -o out").expect(0, &[]);
    assert_holds(&text(&spanish, "out/grades.csv"), &["¡Muy bien!"]);

    folder.write("out/entered.csv", "id (format 1),adjustment\n王伟,–０．５\n李娜,1\x1a");
    assert_fills(&folder, &book.replace(">3", ">2.5"), utf8, "--out-of 3");
}

#[test]
fn marks_saved_as_a_workbook_do_not_go_uncounted() {
    let folder = course(&[("ann.s", RIGHT)]);
    folder.write("out/entered.xlsx", "PK");
    folder.asmlab("grade lab class -o out").expect(2, &["entered.xlsx", "save it as CSV"]);
    folder.write("out/entered.csv", "id (format 1),name");
    folder.asmlab("grade lab class -o out").expect(0, &[]);
}

#[test]
fn moodle_is_read_in_any_language() {
    let folder = course(&[
        ("Zoë Müller_101_assignsubmission_file/main.asm", WRONG),
        ("Team A_102_assignsubmission_file/main.asm", RIGHT),
    ]);
    let book = "Identifier,\"Full name\",Status,Group,Grade,\"Maximum Grade\",\"Feedback comments\"\n\
                \"Participant 101\",\"Zoë Müller\",\"Submitted - 2 hours late\",,{>33.33},100.00,Hi\n\
                \"Participant 102\",\"Not Inteam\",\"No submission\",,,100.00,\n\
                \"Participant 103\",Bo,Submitted,\"Team A\",{>100},100.00,\n\
                \"Participant 104\",Cy,Submitted,\"Team A\",{>100},100.00,\n";
    assert_fills(&folder, book, with_mark, "");
    assert_eq!(folder.json("out/results.json")["students"][1]["late"], true);
    let book = "ID;Vollständiger Name;Status;Bewertung;Bestwertung;Bewertung kann geändert werden\n\
                Teilnehmer/in101;Zoë Müller;Abgegeben;{>6,67};20,00;Ja\n";
    assert_fills(&folder, book, latin1, "");
    let book = "Идентификатор,Полное имя,Оценка,Максимальная оценка,Оценка может быть изменена\n\
                Участник101,Zoë Müller,{>1},\"3,00\",Да\n";
    assert_fills(&folder, book, with_mark, "");
}

#[test]
fn a_moodle_teams_number_is_no_participants_in_any_language() {
    let folder = course(&[
        ("Team A_102_assignsubmission_file/main.asm", RIGHT),
        ("Standard_assignsubmission_file/main.asm", WRONG),
    ]);
    let book = "ID,Vollständiger Name,Status,Gruppe,Bewertung,Bestwertung,Änderbar\n\
                Teilnehmer/in101,Al,Abgegeben,Standard,{>1},3.00,Ja\n\
                Teilnehmer/in102,Bo,Keine Abgabe,Team B,,3.00,Ja\n\
                Teilnehmer/in103,Cy,Abgegeben,Team A,{>3},3.00,Ja\n";
    assert_fills(&folder, book, utf8, "");
}

#[test]
fn moodle_gets_no_mark_that_it_would_ignore() {
    let folder = course(&[("Al_101_assignsubmission_file/main.asm", RIGHT)]);
    folder.write("out/entered.csv", "id (format 1),adjustment\n101,1\n");
    let book = "Identifier,Full name,Grade,Maximum Grade\nParticipant 101,Al,,3.00\n";
    assert_holds(&assert_fills(&folder, book, utf8, ""), &["Al (Participant 101) has a mark"]);
    folder.write("book.csv", "Identifier,Full name,Grade,Scale\nParticipant 101,Al,,\"No\nYes\"\n");
    folder.asmlab(&format!("{WITH_BOOK} --out-of 3")).expect(2, &["on a scale"]);
}

#[test]
fn blackboards_titles_vary() {
    let folder = course(&[("Lab 1_alee_attempt_2027-01-30-09-00-00_main.asm", WRONG)]);
    let book = |title: &str, mark: u32| format!("Username,\"{title} |22\"\nalee,{{>{mark}}}\n");
    assert_fills(&folder, &book("Lab [A] [Total Pts: 1,500 Score]", 500), utf8, "");
    assert_fills(&folder, &book("Lab [Total Pts: 30]", 10), utf8, "--column lab");
    assert_fills(&folder, &book("Lab [Total Pts: 30 Percentage]", 10), utf8, "--out-of 30");
    folder.asmlab(WITH_BOOK).expect(2, &["`Lab` as a percentage of 30 points"]);
    let book = "Apellidos,Nombre,Usuario,Total [Puntos: hasta 60 Nota] |1,P1 [Puntos: 30 Nota] |2\n\
                Lee,Ann,alee,,{>10}\nWu,Bo,bw,,\n";
    assert_holds(&assert_fills(&folder, book, utf16, ""), &["no hand-in:\n  Bo Wu (bw)\n"]);
}

#[test]
fn blackboard_is_matched_by_username() {
    let folder = course(&[
        ("Lab 1_alee_attempt_2027-01-30-09-00-00_main.asm", RIGHT),
        ("Lab 1_kim_attempt_2027-01-30-09-00-00_main.asm", WRONG),
    ]);
    let book = "\"Last Name\",\"First Name\",\"Username\",\"Total [Total Pts: up to 60 Score] |1\",\
                \"First lab [Total Pts: 30 Score] |22\"\n\
                \"Lee\",\"Ann\",\"ALee\",\"5\",\"{Needs Grading>30}\"\n\
                \"김\",\"민준\",\"kim\",\"\",\"{>10}\"\n";
    assert_fills(&folder, book, with_mark, "");
    assert_fills(&folder, &book.replace(',', "\t"), utf16, "--column 22");
}

#[test]
fn any_list_of_students_will_do_but_nobody_is_guessed_at() {
    let folder =
        course(&[("al7.s", RIGHT), ("Bo Wu.s", WRONG), ("Cy Ho.s", RIGHT), ("01042.s", RIGHT)]);
    let book = "Marks for 2027\n\nName,Email,SID,Lab 1\n\
                Ann Lee,al7@example.edu,1,{>6}\n\
                \"Wu, Bo\",bw@example.edu,2{>,2}\n\
                Cy Ho,ch1@example.edu,3,\n\
                Cy Ho,ch2@example.edu,4,\n\
                Di,,\"1,042\",{>6}\n";
    assert_holds(
        &assert_fills(&folder, book, utf8, "--out-of 6"),
        &["Cy Ho could be any of several"],
    );
    folder.asmlab(WITH_BOOK).expect(2, &["--out-of"]);
    for (book, trouble) in [("PK\u{3}\u{4}", "save it as CSV"), ("a,b\n1,2", "who each student is")]
    {
        folder.write("book.csv", book);
        folder.asmlab(WITH_BOOK).expect(2, &[trouble]);
    }
}

#[test]
fn a_test_error_leaves_the_cell_as_it_was() {
    let folder = course(&[("ann.s", RIGHT)]);
    folder.write("lab/tests.star", "test('mistaken', stdin = '2\\n', stdout = '5')");
    folder.write("book.csv", "Username,Lab 1\nann,7\n");
    folder
        .asmlab(&format!("{WITH_BOOK} --out-of 9"))
        .expect(2, &["met a test-error", "solution fails"]);
    assert_eq!(text(&folder, "out/gradebook.csv"), "Username,Lab 1\nann,7\n");
}

fn with_demonstration(class: &[(&str, &str)]) -> Folder {
    let folder = course(class);
    folder.write("lab/tests.star", "test('two', stdin = '2\\n')\nmanual('demo', points = 7)");
    folder
}

#[test]
fn entered_marks_survive_regrading() {
    let folder = with_demonstration(&[("007.s", WRONG), ("bo.s", RIGHT), ("cy.s", RIGHT)]);
    let book = |cells: [&str; 3]| {
        format!("SID,Lab 1\n007,{{>{}}}\nbo,{{>{}}}\ncy,{{>{}}}\n", cells[0], cells[1], cells[2])
    };
    let said = assert_fills(&folder, &book(["3.33", "10", "10"]), utf8, "--out-of 10");
    assert_holds(&said, &["Nobody has a mark for \"demo\""]);
    assert_eq!(
        text(&folder, "out/entered.csv"),
        "\u{feff}id (format 1),name,demo (out of 7),adjustment,override,comment\r\n\
         007,007,,,,\r\nbo,bo,,,,\r\ncy,cy,,,,\r\n"
    );

    // As a spreadsheet might save it: sorted, with semicolons, and the id as a number.
    let entered = "id (format 1);name;demo (out of 7);adjustment;override;comment;mine\n\
                   cy;cy;;;;;x\nbo;bo;;;9;;\n7;7;6,5;-0,5;;\"Très <b>bien</b>;\nmerci\";\ngone;;1;;;;\n";
    folder.write("out/entered.csv", latin1(entered));
    let said = assert_fills(&folder, &book(["7", "9", ""]), utf8, "--out-of 10");
    assert_holds(&said, &["(cy) lacks a mark", "no hand-in has the id `gone`"]);
    assert_eq!(folder.read("out/entered.csv"), latin1(entered));

    folder.write("class/007.s", RIGHT);
    folder.write("class/di.s", RIGHT);
    assert_fills(&folder, &book(["9", "9", ""]), utf8, "--out-of 10");
    assert_eq!(folder.read("out/entered.csv"), latin1(&format!("{entered}di;di;;;;;\n")));
    let first = &folder.json("out/results.json")["students"][0];
    assert_eq!(
        json!([first["score"], first["max_score"], first["manual"][0]["score"]]),
        json!([9, 10, 6.5])
    );
    assert_holds(&text(&folder, "out/students/007.html"), &["Très &lt;b&gt;bien", "-0.5"]);

    folder.write("lab/tests.star", "test('two', stdin = '2\\n')\nmanual('style')");
    folder
        .asmlab("grade lab class -o out")
        .expect(0, &["`demo (out of 7)` in entered.csv was not counted"]);
    let widened = String::from_utf8_lossy(&folder.read("out/entered.csv")).into_owned();
    assert_holds(&widened, &["mine;style (out of 1)\ncy;cy;;;;;x;\n", "7;7;6,5;"]);
}

#[test]
fn a_doubtful_entry_is_refused_with_its_place() {
    let folder = with_demonstration(&[("ann.s", RIGHT)]);
    let header = "id (format 1),demo (out of 7),comment\n";
    let cases = [
        (
            format!("{header}ann,8,"),
            "in row 2 of out/entered.csv, `8`, under `demo (out of 7)`, is not from 0 to 7",
        ),
        (format!("{header}\r\n\r\nann,6/7,"), "in row 4 of out/entered.csv, `6/7`"),
        (format!("{header}ann,6,5,good"), "more cells than titles"),
        (format!("{header}ann,6,\nann,5,"), "an earlier row too"),
        (format!("{header}ann,6,\"good\nbo,5,"), "quote that is not closed, in row 2"),
        (format!("{header}ann，6，"), "the cells of `ann，6，` are parted by '，'"),
        (format!("{header}ann,6,\"good \"\"\n"), "quote that is not closed, in row 2"),
        (format!("{header}ann,6,\n\"\n"), "quote that is not closed, in row 3"),
        (format!("{header}ann;6;"), "are parted by ';'"),
        (header.replace("format 1", "format 2"), "made by a newer asmlab"),
        ("ann,6".to_owned(), "has no column called `id (format 1)`"),
    ];
    for (entered, trouble) in cases {
        folder.write("out/entered.csv", &entered);
        folder.asmlab("grade lab class -o out").expect(2, &[trouble]);
        assert_eq!(text(&folder, "out/entered.csv"), entered);
    }
}

#[test]
fn a_short_comment_is_read_rightly_or_refused() {
    use encoding_rs::{EUC_KR, GBK, WINDOWS_1251};
    let folder = course(&[("11.s", RIGHT)]);
    for (encoding, comment, is_clear) in [
        (GBK, "不错", false),
        (GBK, "很好", false),
        (EUC_KR, "좋아요", false),
        (GBK, "迟交一天", true),
        (GBK, "优", true),
        (EUC_KR, "주석이 명확하고 코드가 읽기 쉽습니다", true),
        (WINDOWS_1251, "Очень хорошая работа", true),
    ] {
        let table = format!("id (format 1),comment\n11,{comment}\n");
        folder.write("out/entered.csv", encoding.encode(&table).0);
        let finished = folder.asmlab("grade lab class -o out");
        if is_clear {
            finished.expect(0, &[]);
            assert_holds(&text(&folder, "out/grades.csv"), &[comment]);
        } else {
            finished.expect(2, &["entered.csv", "CSV UTF-8"]);
        }
    }
}

#[test]
fn names_match_however_their_files_were_named() {
    let folder = course(&[("Jose\u{301} Nun\u{303}ez.s", RIGHT)]);
    assert_fills(&folder, "Name,Lab 1\nJosé Nuñez,{>3}\n", utf8, "--out-of 3");
    assert_fills(&folder, "Username,Lab 1\nJosé Nuñez,{>3}\n", utf8, "--out-of 3");

    // In GBK, the second is valid UTF-8 too. The last is code page 437.
    let gbk = |name| encoding_rs::GBK.encode(name).0.into_owned();
    for class in
        [vec![("李娜", gbk("李娜")), ("谢伟", gbk("谢伟"))], vec![("Müße", b"M\x81\xe1e".into())]]
    {
        let stand_ins = ["QQQQ.s", "ZZZZ.s"].map(|name| (name, RIGHT));
        let mut archive = zip(&stand_ins[..class.len()]);
        for ((stand_in, _), (_, saved)) in stand_ins.iter().zip(&class) {
            while let Some(at) = archive.windows(6).position(|own| own == stand_in.as_bytes()) {
                archive[at..at + 4].copy_from_slice(saved);
            }
        }
        folder.write("class.zip", archive);
        folder.asmlab("grade lab class.zip -o zipped").expect(0, &[]);
        class
            .iter()
            .for_each(|(name, _)| assert_holds(&text(&folder, "zipped/grades.csv"), &[name]));
    }
}
