use target_layout::TargetLayout;

#[derive(TargetLayout)]
#[repr(C)]
#[layout(target = "x86_64-unknown-linux-gun")]
struct Keys1 {
    tag: u8,
}

#[derive(TargetLayout)]
#[repr(C)]
#[layout(target = "s390x")]
struct Keys2 {
    tag: u8,
}

#[derive(TargetLayout)]
#[repr(C)]
#[layout(target = "*-beos")]
struct Keys3 {
    tag: u8,
}

#[derive(TargetLayout)]
#[repr(C)]
#[layout(target = "e-p:32:32-i64:33")]
struct Keys4 {
    tag: u8,
}

#[derive(TargetLayout)]
#[repr(C)]
#[layout(target = "avr-*", except = "avr-none")]
struct Keys5 {
    tag: u8,
}

#[derive(TargetLayout)]
#[repr(C)]
#[layout(target = "*", except = "m68000-*")]
struct Keys6 {
    tag: u8,
}

#[derive(TargetLayout)]
#[repr(C)]
#[layout(target = 7)]
struct Keys7 {
    tag: u8,
}

#[derive(TargetLayout)]
#[repr(C)]
#[layout(target)]
struct Keys8 {
    tag: u8,
}

#[derive(TargetLayout)]
#[repr(C)]
#[layout(taget = "*")]
struct Keys9 {
    tag: u8,
}

#[derive(TargetLayout)]
#[repr(C)]
#[layout(frobnicate)]
struct Keys10 {
    tag: u8,
}

#[derive(TargetLayout)]
#[repr(C)]
#[layout(size = 4)]
struct Keys11 {
    tag: u8,
}

#[derive(TargetLayout)]
#[repr(C)]
#[layout(opaque)]
struct Keys12 {
    tag: u8,
}

#[derive(TargetLayout)]
#[repr(C)]
#[layout(exact)]
struct Keys13 {
    tag: u8,
}

#[derive(TargetLayout)]
#[repr(C)]
#[layout(no_padding = true)]
struct Keys14 {
    tag: u8,
}

#[derive(TargetLayout)]
#[repr(C)]
#[layout(expect = 4)]
struct Keys15 {
    tag: u8,
}

#[derive(TargetLayout)]
#[repr(C)]
#[layout(expect(sise = 1))]
struct Keys16 {
    tag: u8,
}

#[derive(TargetLayout)]
#[repr(C)]
#[layout(expect(size = 1, size = 1))]
struct Keys17 {
    tag: u8,
}

#[derive(TargetLayout)]
#[repr(C)]
#[layout(expect(align = 3))]
struct Keys18 {
    tag: u8,
}

#[derive(TargetLayout)]
#[repr(C)]
#[layout(expect(size = 99999999999999999999))]
struct Keys19 {
    tag: u8,
}

#[derive(TargetLayout)]
#[repr(C)]
#[layout(expect(offsets(tga = 0)))]
struct Keys20 {
    tag: u8,
}

#[derive(TargetLayout)]
#[repr(C)]
#[layout(expect(offsets(tag = 0, tag = 0)))]
struct Keys21 {
    tag: u8,
}

#[derive(TargetLayout)]
#[repr(C)]
#[layout(aliases(A = u8, A = u8))]
struct Keys22 {
    tag: u8,
}

#[derive(TargetLayout)]
#[repr(C)]
#[layout(c_name = "")]
struct Keys23 {
    tag: u8,
}

#[derive(TargetLayout)]
#[repr(C)]
#[layout(pins = "missing.toml")]
struct Keys24 {
    tag: u8,
}

#[derive(TargetLayout)]
#[repr(C)]
#[layout(expect(offsets(Off = 0)))]
enum NoFields {
    Off,
    #[layout(opaque)]
    On,
}

#[derive(TargetLayout)]
#[repr(C)]
struct Fields {
    #[layout(target = "*")]
    a: u8,
    #[layout(opaque, as = u8)]
    b: u8,
    #[layout(skip)]
    c: u8,
}

fn main() {}
