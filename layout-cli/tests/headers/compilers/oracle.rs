//! Has a real GCC confirm each number that `show` gave.

use std::process::Command;

use serde_json::Value;
use testkit::process::run_with_input;

/// A target, and the command of its GCC.
pub const COMPILERS: [(&str, &str); 7] = [
    ("x86_64-unknown-linux-gnu", "gcc"),
    ("i686-unknown-linux-gnu", "i686-linux-gnu-gcc"),
    ("thumbv7em-none-eabi", "arm-none-eabi-gcc -mcpu=cortex-m4"),
    ("riscv32imac-unknown-none-elf", "riscv64-unknown-elf-gcc -march=rv32imac -mabi=ilp32 -ffreestanding"),
    ("avr-none", "avr-gcc -mmcu=atmega328p"),
    ("m68k-unknown-linux-gnu", "m68k-linux-gnu-gcc"),
    ("x86_64-pc-windows-gnu", "x86_64-w64-mingw32-gcc"),
];

/// Each named field, through anonymous members.
fn fields(of: &Value, all: &mut Vec<Value>) {
    for field in of["fields"].as_array().into_iter().flatten() {
        match field["name"].as_str().unwrap_or_default() {
            "" => fields(field, all),
            _ => all.push(field.clone()),
        }
    }
}

fn spelling(ty: &Value) -> &str {
    ty["path"].as_str().unwrap().trim_start_matches("typedef ")
}

/// The bytes of the section `.images` that the compiler makes of `source`.
fn compiled(command: &str, source: &str) -> Vec<u8> {
    let directory = tempfile::tempdir().unwrap();
    let [object, bytes] = ["a.o", "a.bin"].map(|name| directory.path().join(name));
    let mut words = command.split(' ');
    let program = words.next().unwrap();
    let mut compiler = Command::new(program);
    compiler.args(words).args(["-w", "-std=gnu11", "-c", "-xc", "-", "-o"]).arg(&object);
    let output = run_with_input(&mut compiler, source);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let mut objcopy = Command::new(program.replace("gcc", "objcopy"));
    assert!(
        objcopy.args(["-O", "binary", "-j", ".images"]).args([&object, &bytes]).status().unwrap().success()
    );
    std::fs::read(bytes).unwrap()
}

/// The paths of the `types` of a report that the compiler lays out otherwise.
pub fn disagreements(command: &str, header: &str, types: &[Value]) -> Vec<String> {
    const SECTION: &str = "__attribute__((section(\".images\")))";
    let all_fields: Vec<_> = types
        .iter()
        .map(|ty| {
            let mut all = Vec::new();
            fields(ty, &mut all);
            all
        })
        .collect();
    let names =
        all_fields.iter().flatten().map(|field| format!("#undef {}\n", field["name"].as_str().unwrap()));
    let prelude = format!("{header}\n{}", names.collect::<String>());

    let verdict = |(ty, fields): (&Value, &Vec<Value>)| {
        let path = spelling(ty);
        let mut facts = format!("sizeof({path}) == {}", ty["size"]);
        facts += &format!(" && __builtin_offsetof(struct {{ char a; {path} b; }}, b) == {}", ty["align"]);
        for field in fields.iter().filter(|field| field["bit_width"].is_null()) {
            let name = field["name"].as_str().unwrap();
            facts += &format!(" && __builtin_offsetof({path}, {name}) == {}", field["offset"]);
            if field["size"] != 0 {
                facts += &format!(" && sizeof((({path} *)0)->{name}) == {}", field["size"]);
            }
        }
        facts + ",\n"
    };
    let verdicts: String = types.iter().zip(&all_fields).map(verdict).collect();
    let mut agrees =
        compiled(command, &format!("{prelude}const char verdicts[] {SECTION} = {{ {verdicts} }};"));

    // Each bit-field is set in a value of its own. An object for AVR has at most 32 KiB, so few go in one.
    let mut bit_fields = Vec::new();
    for (index, fields) in all_fields.iter().enumerate().filter(|(index, _)| agrees[*index] == 1) {
        bit_fields
            .extend(fields.iter().filter(|field| !field["bit_width"].is_null()).map(|field| (index, field)));
    }
    let slot = |index: usize| types[index]["size"].as_u64().unwrap().next_multiple_of(64) as usize;
    for batch in bit_fields.chunks(200) {
        let [mut members, mut values] = [String::new(), String::new()];
        for (number, &(index, field)) in batch.iter().enumerate() {
            members += &format!(
                "union {{ {} own; char bytes[{}]; }} m{number};\n",
                spelling(&types[index]),
                slot(index)
            );
            values += &format!("{{ {{ .{} = -1 }} }},\n", field["name"].as_str().unwrap());
        }
        let images = compiled(
            command,
            &format!("{prelude}const struct {{ {members} }} images {SECTION} = {{ {values} }};"),
        );
        let mut rest = &images[..];
        for &(index, field) in batch {
            let image = rest.split_off(..slot(index)).unwrap();
            let shift = |bit: usize| if command.starts_with("m68k") { 7 - bit % 8 } else { bit % 8 };
            let set = (0..8 * image.len()).filter(|&bit| image[bit / 8] >> shift(bit) & 1 == 1);
            let [offset, width] =
                ["bit_offset", "bit_width"].map(|key| field[key].as_u64().unwrap() as usize);
            agrees[index] &= u8::from(set.eq(offset..offset + width));
        }
    }
    let wrong = types.iter().zip(agrees).filter(|(_, agrees)| *agrees == 0);
    wrong.map(|(ty, _)| ty["path"].as_str().unwrap().to_owned()).collect()
}
