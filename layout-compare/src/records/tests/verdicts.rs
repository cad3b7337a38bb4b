//! What is a fault, what is a stand-in, and which field comes first.

use super::notation::verdicts;

#[test]
fn scalars_differ_by_size_kind_and_sign() {
    verdicts(&[
        ("{a:u8 b:i32 c:ptr d:f64 e:bool}", "{a:u8 b:i32 c:ptr d:f64 e:bool}", ""),
        ("{a:u32 b:bool}", "{a:u32 b:i32}", "Size b"),
        ("{a:u32}", "{a:f32}", "Kind a"),
        ("{a:f64}", "{a:i64}", "Kind a"),
        ("{a:u64}", "{a:ptr}", "Kind a"),
        ("{a:ptr}", "{a:u64}", "Kind a"),
        ("{a:ptr}", "{a:f64}", "Kind a"),
        ("{a:v64}", "{a:f64}", "Kind a"),
        ("{a:f64}", "{a:v64}", "Kind a"),
        ("{a:i8 b:u8}", "{a:u8 b:i8}", "Sign a, Sign b"),
        ("{a:i8 b:f32}", "{a:u8 b:u32}", "Kind b, Sign a"),
        ("{a:enum32 b:u32 c:bool d:i8 e:char}", "{a:u32 b:enum32 c:i8 d:bool e:u32}", ""),
        ("{a:u32 b:enum32}", "{a:u32 b:enum8}", "Size b"),
        ("{a:!4enum8}", "{a:enum32}", "Kind a"),
        ("{a:!4enum8}", "!4{a:!4{tag:u8}}", ""),
        ("{a:opaque64 b:u64}", "{a:f64 b:opaque64}", "StandIn b"),
        ("{a:ptr}", "{a:opaque64}", "Kind a"),
        ("{a:opaque32 b:u64}", "{a:f64 b:u64}", "Size a"),
        ("enum32", "enum8", "Size, Align"),
        ("enum32", "u32", ""),
    ]);
}

#[test]
fn the_whole_type_has_a_size_and_an_alignment() {
    verdicts(&[
        ("{a:u64 b:u64}", "!16{a:u64 b:u64}", "Align"),
        ("!16{a:u64 b:u64}", "{a:u64 b:u64}", "Align"),
        ("!1{a:u8 b:u32}", "!16{a:u8 b@1:u32}", "Align, Size"),
        ("{a:u32 _tail:[4]u8}", "{a:u32}", "Size"),
        ("{a:u8 b:u32}", "!1{a:u8 b:u32}", "Offset b, Align, Size"),
        ("{0:u32}", "u64", "Size, Align"),
        ("{a:{x:u32 _pad:u32} b@8:u32}", "{a:{x:u32} b@8:u32}", "Size a"),
    ]);
}

#[test]
fn the_first_cause_comes_before_what_follows_from_it() {
    verdicts(&[
        ("{a:u32 c:u32}", "{a:u32 b:u32 c:u32}", "Missing b, Offset c, Size"),
        ("{a:u32 x:u32 c:u32}", "{a:u32 c:u32}", "Extra x, Offset c, Size"),
        ("{z:u64 a:u8 c:u8}", "{z:u64 a:u8 b:u64 c:u8}", "Missing b, Offset c, Size"),
        ("{z:u64 a:u8 x:u64 c:u8}", "{z:u64 a:u8 c:u8}", "Extra x, Offset c, Size"),
        ("{a:u16 b:u16}", "{a:u16 b:u16 c:u16 d:u16}", "Missing c, Missing d, Size"),
        ("{a:u16 b:u16 c:u16}", "{a:u16 b:u16}", "Extra c, Size"),
        ("{p:ptr b:u8 a:u8}", "{p:ptr a:u8 b:u8}", "Offset a, Offset b"),
        ("<b:f32>", "<b:u32 big:[2]u32>", "Missing big, Kind b, Size"),
        ("<a:f32>", "<:{a:u32} big:[2]u32>", "Missing big, Kind a, Size…"),
        ("{n:u64 m:f32 a:f32}", "{n:u64 m:u32 :{a:u32}}", "Kind m, Kind a"),
        ("{n:u64 m:f32 ty:u8}", "{n:u64 m:u32 type:u32}", "Kind m, Size ty…"),
        ("{a:u32 b:u32}", "{a:u32 pad:u32 :{b:u32}}", "Offset b, Size"),
        ("{a:u32 ?b:u8}", "{a:u32 :{b:u32}}", "Missing b"),
        ("{a:f32}", "{:{a:u32 b:u32}}", "Kind a, Missing b, Size"),
        ("{a:u8 x:u8 b:u32}", "{a:u8 :{b:u32}}", "Extra x"),
        ("{n:u64 a:u8 x:u16 z:[0]u8}", "{n:u64 a:u8 z@12:[0]u8 y@12:u16}", "Extra x, Missing y"),
        ("{a:u64 b:u64}", "{a:u32 b:u32}", "Size a, Size b, Align, Size"),
        ("{a:u8 b:u16 new:u16 z:u64}", "{a:u8 b@4:u16 old:u16 z:u64}", "Offset b, Offset new"),
        ("{m:{none:[0]u8} n:u32}", "{m:{none:[0]u8 _pad:u32} n:u32}", "Missing m, Offset n, Size"),
        ("{a:f32 b:u32 x:u32}", "{a:u32 b:u32}", "Kind a, Extra x, Size"),
        ("{a:u32 b:f32 d:u32}", "{a:u32 b:u32 c:u32 d:u32}", "Kind b, Missing c, Offset d, Size"),
        ("{a:u32 b:u32 d:f32}", "{a:u32 b:u32 c:u32 d:u32}", "Missing c, Offset d, Size"),
        ("{a:u32 b:u32 c:u32 x:u32 d:u32}", "{a:u32 b:u32 c:f32 d:u32}", "Kind c, Extra x, Offset d, Size"),
    ]);
}

#[test]
fn names_match_loosely_and_then_by_bytes() {
    verdicts(&[
        ("{s_type:u32 p_next:u32}", "{sType:u32 pNext:u32}", ""),
        ("{p_next:u32 s_type:u32}", "{sType:u32 pNext:u32}", "Offset s_type, Offset p_next"),
        ("{_a:u32 a:f32}", "{_a:u32 a:f32 z:[0]u8}", ""),
        ("{_a:u32 a:f32}", "{x:u32 a:f32}", ""),
        ("{_marker:marker tag:u32}", "{marker:u32}", ""),
        ("{_marker:marker}", "{marker:u8}", "Missing marker, Size"),
        ("{_flags:f32}", "{flags:u32}", "Kind _flags"),
        ("{ty:u32 n:u32}", "{type:u32 n:u32}", ""),
        ("{ty:f32 n:u32}", "{type:u32 n:u32}", "Kind ty"),
        ("{ty:u8 n:u32}", "{type:u32 n:u32}", "Size ty…"),
        ("{n:u32 ty:u8}", "{n:u32 type:u32}", "Size ty…"),
        ("{ty:u64 n:u64}", "{type:u32 n:u64}", "Size ty"),
        ("{n:u64 a:u8 ty:u16}", "{n:u64 a:u8 type@12:u16}", "Offset ty"),
        ("{n:u64 a:u8 ty:u16}", "{n:u64 a:u8 type@12:u32}", "Extra ty, Missing type"),
        ("{n:u64 a:u8 ty@12:u16}", "{n:u64 a:u8 type:u16}", "Missing type, Extra ty"),
        ("{n:u64 ty:f32 _pad:u32}", "{n:u64 type:f64}", "Size ty"),
        ("{a:u32 x:u32 b:u64}", "{a:u32 b:u64}", "Extra x"),
        ("{a:u32 x:[4]u8 b:u64}", "{a:u32 b:u64}", "Extra x"),
        ("{0:u32 1:f32}", "{x:u32 y:f32}", ""),
        ("{0:f32 1:u32}", "{x:u32 y:f32}", "Kind 0, Kind 1"),
    ]);
}

#[test]
fn padding_may_be_written_out_on_either_side() {
    verdicts(&[
        ("{a:u8 _gap:[3]u8 b:u32}", "{a:u8 b:u32}", ""),
        ("{a:u8 pad:u8 b:u32}", "{a:u8 b:u32}", ""),
        ("{a:u8 b:u32}", "{a:u8 __pad0:[3]u8 b:u32}", ""),
        ("{b:u32 a:u8}", "{b:u32 a:u8 __pad0:[3]u8}", ""),
        ("{a:u32 b:u32}", "{a:u32 reserved:u32 b:u32}", "Missing reserved, Offset b, Size"),
        ("{a:u32}", "{a:u32 reserved:u32}", "Missing reserved, Size"),
        ("{a:u64 b:u32}", "{a:u32 pad:u32 b:u32}", "Size a…"),
        ("{__unused:[3]i64}", "!8{__glibc_reserved:[6]u32}", ""),
        ("{__unused:[2]i64}", "{__glibc_reserved4:ptr __glibc_reserved5:f64}", ""),
        ("{_private:ptr}", "{count:u64}", ""),
        ("{newer:f32}", "{reserved:u32}", ""),
        ("{newer:f32 pad2:u32}", "{reserved:[2]u32}", ""),
        ("{newer:f64}", "!8{pad1:u32 pad2:u32}", ""),
        ("{pad:[8]u8}", "!1{pad:[2]i32}", ""),
        ("{reserved:f32}", "{reserved:u32}", "Kind reserved"),
        ("{reserved:u64}", "{reserved:ptr}", "Kind reserved"),
        ("{a:u32 reserved:u16}", "{a:u32 reserved:u32}", "Size reserved"),
        ("{__pad1:u32 b:u32}", "{__pad1:u16 b:u32}", ""),
        ("{b:u32 __pad1:u32}", "{b:u32 __pad1:u16}", ""),
        ("{_x:u8 pad:[3]u8}", "{pad:[4]u8}", "Length pad"),
        ("{pad:u32 b:u32}", "{pad:u16 count:u16 :{b:u32}}", ""),
        ("{reserved:[6]u8 newer:u16 b:u32}", "{reserved:[8]u8 b:u32}", ""),
        ("{pad:u32 b:u16}", "{pad:u16 b:u16 c:u32}", "Size pad, Offset b…"),
        ("{a:u32 pad:[2]u32}", "{a:u32 pad:[1]u32}", "Length pad, Size"),
        ("{n:u32 len:u32}", "{n:u32 len:u16}", "Size len"),
        ("{__size:[2]u64}", "<__size:[16]u8 __align:u64>", "StandIn __size"),
        ("{__size:[2]f64}", "<__size:[16]u8 __align:u64>", "Length __size"),
        ("{_n:i32}", "{n:u32}", "Sign _n"),
        ("{priv_:[2]f64}", "{a:u64 b:ptr}", ""),
        ("{opaque:u64}", "{opaque:ptr}", "Kind opaque"),
        ("{pad2:u8 pad1:u8}", "{pad1:u8 pad2:u8}", "Offset pad1, Offset pad2"),
        ("{_pad2:u8 _pad1:u8}", "{pad1:u8 pad2:u8}", ""),
        ("{_pad:u16 b:u32}", "{count:u32 b:u32}", "Size _pad"),
        ("{_align:[0]u64 a:u64 hint:[0]u8}", "{a:u64}", ""),
    ]);
}

#[test]
fn bit_fields_need_storage() {
    let c = "!4{index@0:bits3 layer@2:bits2 mesh:u32}";
    verdicts(&[
        ("{_bits:u32 mesh:u32}", c, ""),
        ("{_bitfield_1:{storage:[4]u8} mesh:u32}", c, ""),
        ("{index_and_layer:{0:u32} mesh:u32}", c, "BitStorage index_and_layer"),
        ("{lo:u16 hi:u16 mesh:u32}", c, "BitStorage lo, BitStorage hi"),
        ("{both:[2]u16 mesh:u32}", c, "BitStorage both"),
        ("{both:f32 mesh:u32}", c, "Extra both"),
        ("{_bits:[3]u8 mesh:u32}", c, "Missing layer"),
        ("{bits:u64 mesh:u32}", c, "Extra bits, Offset mesh…"),
        ("{index:u32 layer:u32 mesh:u32}", c, "BitField index, BitField layer, Offset mesh, Size"),
        ("{index:u32 mesh:u32}", c, "BitField index…"),
        ("!1{_bits:[2]u8 port:u16}", "!1{kind@0:bits1 hops@0:bits2 port@4:u16}", "Offset port, Size"),
        ("{a:u8 b:u8}", "{a:bits1 b:bits1}", "BitStorage a, BitStorage b"),
        ("{b:u8 a:u8}", "{a:bits1 b:bits1}", "BitField a, BitField b"),
        ("{a:u8 b:u8}", "{a@0:bits1 b@0:bits2}", "BitField a, BitField b"),
        ("{flags:u32}", "!4{flags:bits3 reserved:bits1}", "BitStorage flags"),
        ("{flags:u32}", "!4{flags:bits1}", "BitStorage flags"),
        ("{flags:u32}", "!4{flags:bits1 mark@1:[0]u8}", "BitStorage flags"),
        ("{flags:[4]u8}", "{flags@1:bits3}", "BitStorage flags"),
        ("{storage:u32}", "!4{flags@1:bits1}", "BitStorage storage"),
        ("{flags:f32}", "!4{flags:bits4}", "BitField flags"),
        ("!4{flags:u16}", "!4{flags:bits3}", "BitField flags"),
        ("!4{flags@1:u8}", "!4{flags:bits1}", "BitField flags"),
        ("<a:u32 b:u32>", "<a:bits1 b:u32>", "BitStorage a"),
        ("{n:u32 a:u8 b:u8}", "{n:u32 :{a:bits1 b:bits1}}", "BitStorage a, BitStorage b"),
        ("{a:u8 n:u8 _pad:u8}", "{n@1:u8 :{a:bits1}}", "BitField a"),
        ("{a:u32}", "{a:u32 reserved:bits1}", "Size"),
    ]);
}

#[test]
fn arrays_have_a_length_and_an_element() {
    verdicts(&[
        ("{a:[4]u8 b:[2][3]f32}", "{a:[4]u8 b:[2][3]f32}", ""),
        ("{n:u32 a:[3]u8}", "{n:u32 a:[4]u8}", "Length a"),
        ("{a:[4]u16 n:u64}", "{a:[2]u32 n:u64}", "Length a"),
        ("{a:[8]u8 n:u64}", "{a:[2]u32 n:u64}", "Length a"),
        ("{a:[2]u16 n:u64}", "{a:[2]u32 n:u64}", "Size a"),
        ("{a:[2]f32}", "{a:[2]u32}", "Kind a"),
        ("{a:[2]u8}", "{a:[2]i8}", "Sign a"),
        ("{a:[12]f32}", "{a:[3][4]f32}", ""),
        ("{a:[3][4]f32}", "{a:[12]f32}", ""),
        ("{a:[12]u32}", "{a:[3][4]f32}", "Kind a"),
        ("{a:[11]f32}", "{a:[3][4]f32}", "Length a, Size"),
        ("{a:[4][3]f32}", "{a:[3][4]f32}", "Length a"),
        ("{a:[2]{y:u8 x:u8}}", "{a:[2]{x:u8 y:u8}}", "Offset a"),
        ("!4{a:[16]u8}", "{a:[2]{x:f32 y:f32}}", "StandIn a"),
        ("{a:[4]u32}", "{a:[2]{x:f32 y:f32}}", "Length a"),
        ("!16{a:[4]u64}", "{a:[2]f128}", "StandIn a"),
        ("!16{a:[4]f64}", "{a:[2]f128}", "Length a"),
        ("{a:[1]f32 b:f32 c:[1]u32 d:u32}", "{a:f32 b:[1]f32 c:u32 d:[1]u32}", ""),
        ("{a:[1]f32 c:[1]u32}", "{a:u32 c:f32}", "Kind a, Kind c"),
        ("{a:u32}", "!4{a:[4]u8}", "Kind a"),
        ("{a:[2]u32 n:u64}", "{a:u64 n:u64}", "Kind a"),
        ("{a:[8]u8 n:u64}", "{a:u64 n:u64}", "Regrouped a"),
        ("{a:[8]u8 n:u64}", "{a:ptr n:u64}", "Kind a"),
    ]);
}

#[test]
fn a_flexible_array_is_an_empty_array_or_nothing() {
    let c = "{n:u32 tail:[0]u32}";
    verdicts(&[
        ("{n:u32 tail:[0]u32}", c, ""),
        ("{n:u32 tail:{0:marker 1:[0]u32}}", c, ""),
        ("{n:u32 tail:[0]u8}", c, "StandIn tail"),
        ("{n:u32 tail:{}}", c, "StandIn tail"),
        ("{n:u32 hint:[0]f32}", c, "Kind hint"),
        ("{n:u32 tail:[0]f32}", "{n:u32 tail:<a:[0]u32>}", "Kind tail"),
        ("{n:u32}", c, ""),
        ("{n:u32 tail:[0]u16}", c, "Size tail"),
        ("{n:u32 tail:{0:marker 1:[0]f32}}", c, "Kind tail"),
        ("{n:u32 tail:[1]u32}", c, "Length tail, Size"),
        ("{n:u32 tail:ptr}", c, "Size tail, Align, Size"),
        ("{a:u32 n:u8 tail:[0]u8}", "{a:u32 n:u8 tail:[0]u32}", "Offset tail"),
    ]);
}

#[test]
fn wrappers_and_storage_stand_in_when_their_bytes_do() {
    verdicts(&[
        ("{a:u32 b:!8{0:!4u64}}", "{a:u32 b:u64}", ""),
        ("{a:{0:{0:f32} _m:marker}}", "{a:f32}", ""),
        ("{a:f32}", "{a:{value:f32}}", ""),
        ("{a:{0:f32}}", "{a:u32}", "Kind a"),
        ("{a:u32}", "{a:{value:f32}}", "Kind a"),
        ("{a:!8{0:u32}}", "{a:u64}", "Kind a"),
        ("{handle:{0:u64}}", "{handle:ptr}", "StandIn handle"),
        ("{handle:{0:u32} n:u64}", "{handle:ptr n:u64}", "Size handle"),
        ("{handle:{0:f64}}", "{handle:ptr}", "Kind handle"),
        ("{handle:{0:ptr}}", "{handle:u64}", "Kind handle"),
        ("{0:{x:u8 y:u8}}", "{x:u8 y:u8}", ""),
        ("{0:{y:u8 x:u8}}", "{x:u8 y:u8}", "Offset 0"),
        ("!16{0:!1{x:u8 y:u32}}", "!16{x:u8 y@1:u32}", ""),
        ("!16{0:!1{y:u32 x:u32}}", "!16{x:u32 y:u32}", "Offset 0"),
        ("{0:{anon:<x:u32> y:u32}}", "{:<x:u32> y:u32}", ""),
        ("{a:!16{0:[16]u8} b:u128 c:[2]u64}", "{a:f128 b:f128 c:i128}", "StandIn a, StandIn b, StandIn c"),
        ("!8{a:[8]u8 b:f64}", "{a:longdouble b:longdouble}", "StandIn a"),
        ("!8{a:[8]u8}", "{a:f64}", "Kind a"),
        ("{a:ptr}", "{a:longdouble}", "Kind a"),
        (
            "{a:!16{0:[4]f32} b:v128 c:v128 d:v128}",
            "{a:v128 b:v128 c:[4]f32 d:<f:[4]f32>}",
            "StandIn a, StandIn c, StandIn d",
        ),
        ("{a:{re:f32 im:f32}}", "!4{a:opaque64}", "StandIn a"),
        ("{a:[2]u64}", "{a:{p:ptr f:f64}}", "StandIn a"),
        ("{a:{x:f32 y:f32 z:f32}}", "{a:[3]f32}", ""),
        ("{a:[3]f32}", "{a:{x:f32 y:f32 z:f32}}", ""),
        ("{a:[3]f32}", "{a:{x:f32 y:u32 z:f32}}", "Kind a"),
        ("{a:{x:f32 y:u32 z:f32}}", "{a:[3]f32}", "Kind a"),
        ("{a:{x:u32 y:i32}}", "{a:[2]u32}", "Sign a"),
        ("{a:{x:u32 y:u8}}", "{a:[2]u32}", "Kind a"),
        ("{a:{lo:u32 hi:u32} n:u64}", "{a:u64 n:u64}", "Regrouped a"),
        ("{a:u64}", "!8{a:{lo:u32 hi:u32}}", "Regrouped a"),
        ("{a:{lo:u32 hi:u32} n:u64}", "{a:ptr n:u64}", "Kind a"),
    ]);
}

#[test]
fn members_may_be_flattened_or_grouped() {
    let c = "{atim:{sec:i64 nsec:i64} mode:u64}";
    verdicts(&[
        ("{atime:i64 atime_nsec:i64 mode:u64}", c, ""),
        ("{sec:i64 nsec:i64 mode:u64}", c, ""),
        ("{nsec:i64 sec:i64 mode:u64}", c, "Offset nsec, Offset sec"),
        ("{atime:i64 atime_nsec:f64 mode:u64}", c, "Kind atime_nsec"),
        ("{atime:i64 atime_nsec:i32 mode:u64}", c, "Missing atim…"),
        ("{atime:i64 mode:u64}", c, "Missing atim, Offset mode, Size"),
        ("{n:u64 a:u8 b:u32}", "{n:u64 s:{x:u8 pad:u8 y:u32}}", ""),
        ("{time:{s:i64 ns:i64} mode:u64}", "{sec:i64 nsec:i64 mode:u64}", ""),
        ("{mode:u64 time:{s:i64 ns:f64}}", "{mode:u64 sec:i64 nsec:i64}", "Kind time"),
        ("{mode:u64 time:{nsec:i64 sec:i64}}", "{mode:u64 sec:i64 nsec:i64}", "Offset time"),
        ("{mode:u64 time:{s:i64 _x:f64 z:[0]u8}}", "{mode:u64 sec:i64 nsec:i64}", ""),
        ("{mode:u64 time:{s:i64 ns:i32}}", "{mode:u64 sec:i64 nsec:i64}", "Missing nsec…"),
        ("{head:{len:u32 id:u32} len:u32}", "{head_len:u32 head_id:u32 len:u32}", ""),
        ("{len:u32 head:{len:u32 id:u32}}", "{len:u32 head_len:u32 head_id:u32}", ""),
        ("{n:u32 x:f32 y:f32 z:f32}", "{n:u32 v:[3]f32}", ""),
        ("{a:u32 b:f32 c:u32 d:f32}", "{v:[2]{x:u32 y:f32}}", ""),
        ("{n:u64 both:u32 f:f32}", "{n:u64 s:{a:u16 b:u16 c:f32}}", "Regrouped both"),
        ("{n:u32 x:f32 y:u32 z:f32}", "{n:u32 v:[3]f32}", "Kind y"),
        ("{n:u32 v:[3]f32}", "{n:u32 x:f32 y:f32 z:f32}", ""),
        ("{n:u32 v:[3]f32}", "{n:u32 uv:{u:f32 v:f32} w:f32}", ""),
        ("{g:{x:u32 y:u8 m@8:marker} n:u32}", "{a:u32 b:u8 n:u32}", ""),
        ("{n:u64 both:u32 z:u32}", "{n:u64 s:{t:{a:u16} u:{b:u16} c:u32}}", "Regrouped both"),
        ("{n:u32 v:[3]f32}", "{n:u32 x:f32 y:f32 z:u32}", "Size v"),
        ("{n:u32 v:[70]u32}", "{n:u32 x:[35]u32 y:[35]u32}", "Regrouped v"),
        ("{n:u64 lo:u32 hi:u32}", "{n:u64 value:u64}", "Regrouped lo, Regrouped hi"),
        ("{n:u64 both:u64}", "{n:u64 lo:u32 hi:u32}", "Regrouped both"),
        ("{n:u64 both:u64}", "{n:u64 lo:u32 hi:f32}", "Size both"),
        ("{n:u64 both:f64}", "{n:u64 lo:u32 hi:u32}", "Size both"),
        ("{n:u64 both:u64}", "{n:u64 v:[4]u16 z:[0]ptr}", "Kind both"),
        ("{n:u64 both:u32 rest:u32}", "{n:u64 v:[4]u16}", "Regrouped both, Regrouped rest"),
        ("{n:u64 both:u64}", "{n:u64 lo:u32 hi:u16}", "Size both"),
        ("{n:u64 a:u8 b@9:!1u16 c:u8}", "{n:u64 a:u8 x:u16}", "Offset b…"),
        ("{n:u64 blob:[12]u8}", "{n:u64 p:ptr f:f32}", "StandIn blob"),
        ("{n:u64 blob:opaque96}", "{n:u64 p:ptr f:f32}", ""),
        ("!16{lo:u64 hi:u64}", "{wide:f128}", "StandIn lo"),
    ]);
}

#[test]
fn anonymous_members_have_named_stand_ins_or_are_flattened() {
    let c = "{code:u16 :<number:u32 ratio:f64>}";
    verdicts(&[
        ("{code:u16 payload:<number:u32 ratio:f64>}", c, ""),
        ("{code:u16 __bindgen_anon_1:<n:u32 r:f64>}", c, ""),
        ("{code:u16 __bindgen_anon_1:<number:f32 ratio:f64>}", c, "Kind __bindgen_anon_1"),
        ("{code:u16 _anon:<ratio:u64>}", c, "Kind _anon"),
        ("{code:u16 ratio:f64}", c, "StandIn ratio"),
        ("{code:u16 ratio:u64}", c, "Kind ratio"),
        ("{code:u16 payload:[1]u64}", c, "StandIn payload"),
        ("{code:u16 payload:[8]u8}", c, "Offset payload, Align, Size"),
        ("!8{code:u16 number@8:u32 _pad:u32}", c, "StandIn number"),
        ("!8{code:u16 number@8:u32}", c, "Missing ratio"),
        ("!8{code:u16 number:u32 _pad:u64}", c, "Offset number"),
        ("!8{code:u16 n@8:u32 _pad:u32}", c, "StandIn n"),
        ("!8{code:u16 n@8:f32 _pad:u32}", c, "Kind n"),
        ("{b:u32 a:u32}", "{:<a:u32> :<b:u32>}", "Offset a, Offset b"),
        ("{x:<b:u32> y:<a:u32>}", "{:<a:u32> :<b:u32>}", "Offset y, Offset x"),
        ("{x:<i:{b:u32}> y:<i:{a:u32}>}", "{:<:{a:u32}> :<:{b:u32}>}", "Offset y, Offset x"),
        ("{x:<pad:u32 b:u32> y:<pad:u32>}", "{:<b:u32 pad:u32> :<pad:u32>}", ""),
        ("{n:u32 b:u8 a:u8}", "{n:u32 :{a:u8 :{b:u8}}}", "Offset a, Offset b"),
        ("{n:u32 a:u8}", "{n:u32 :{a:u8 b:u8}}", "Missing b"),
        ("{n:u32 anon:{x:u8}}", "{n:u32 :{x:u8 y:u8}}", "Missing y"),
        ("{_raw:ptr}", "{:<a:u64>}", ""),
        ("{n:u32 a:u8 B:u8}", "{n:u32 :{a:u8 b:u8}}", ""),
        ("{n:u32 B:u8 A:u8}", "{n:u32 :{a:u8 b:u8}}", "Offset A, Offset B"),
        ("{ty:{len:u32} u:<len:u32>}", "{type:{len:u32} :<len:u32>}", ""),
    ]);
}

#[test]
fn unions_are_compared_member_by_member() {
    let c = "<:{lo:u32 hi:u32} u:{lo:u32 hi:u32} quad:u64>";
    verdicts(&[
        ("<quad:u64 u:{lo:u32 hi:u32} anon:{lo:u32 hi:u32}>", c, ""),
        ("<anon:{hi:u32 lo:u32} u:{lo:u32 hi:u32} quad:u64>", c, "Offset anon"),
        ("<anon:{lo:u32} u:{lo:u32 hi:u32} quad:u64>", c, "Missing anon"),
        ("<anon:{lo:u32 hi:u32} quad:u64>", c, "MissingAlternative u"),
        ("!8{lo:u32 hi:u32}", c, "StandIn lo"),
        ("!8{hi:u32 lo:u32}", c, "Offset lo, Offset hi"),
        ("{quad:u64}", c, "StandIn quad"),
        ("{u:{0:marker} quad:{0:marker} bindgen_union_field:u64}", c, "StandIn bindgen_union_field"),
        ("<a:u8>", "<a:u8 b:[2]u8>", "Missing b, Size"),
        ("<a:u8>", "<a:u8 b:u8 pad:u8 :{c:u8}>", "MissingAlternative b, MissingAlternative c"),
        ("<a:u32 b:u16>", "<a:u32>", "ExtraAlternative b"),
        ("<a:u64 s:{x:u16}>", "<a:u64 b:u32>", "Extra s, MissingAlternative b"),
        ("<ty:{len:u32}>", "<type:{len:u32}>", ""),
        ("!8{x:u32 y:u32}", "<p:{a:u32 b:u32} q:u64>", "StandIn x"),
        ("<a:u32>", "<a:u32 z:[0]u8>", ""),
        ("<a:u32 parts:{x:u16 y:u16}>", "{a:u32}", "Regrouped parts"),
        ("{n:u64 a:i32 b:u32}", "{n:u64 u:<i:[2]u32 w:u64>}", "Sign a"),
        ("<a:u32 _b:u16 raw:[4]u8>", "<a:u32>", "ExtraAlternative raw"),
        ("<a:u32 b:f32>", "<a:u32>", "ExtraAlternative b"),
        ("<a:u64 b:u16>", "<a:u64 :<c:u16 d:u32>>", "MissingAlternative d"),
        ("<a:u64 b:u16>", "<a:u64 :{c:u16 d:u16}>", "Extra b, MissingAlternative c"),
        ("<x:f32 y:u32>", "<a:u32 b:f32>", ""),
        ("<a:u64 anon:{_bitfield:u32}>", "<a:u64 :!4{x:bits4}>", ""),
        ("<a:u64 anon:{_bitfield:u16}>", "<a:u64 :!4{x:bits4}>", "Missing anon"),
        ("{a:u32 b:u32}", "<a:u32 b:u32>", "Offset b, Size"),
        ("<a:u32 b:u32>", "{a:u32 b:u32}", "Offset b, Size"),
        ("<whole:u64 parts:{a:u32 b:u32}>", "!8{a:u32 b:u32}", "Regrouped whole"),
        (
            "{u:u64 p:ptr f:f64}",
            "{u:<p:ptr f:f64> p:<i:u32 p:ptr> f:<i:u64 f:f64>}",
            "StandIn u, StandIn p, StandIn f",
        ),
        ("{u:ptr}", "{u:<i:u64 f:f64>}", "Kind u"),
        ("{u:<i:u32 p:ptr>}", "{u:ptr}", ""),
        ("{u:<i:i64 j:u64>}", "{u:u64}", ""),
        ("{u:<i:i64 f:f64>}", "{u:u64}", "Sign u"),
        ("{u:<i:u64 f:f64>}", "{u:ptr}", "Kind u"),
        ("{n:u64 a:i32 b:i32}", "{n:u64 u:<f:[2]f32 i:[2]u32 p:ptr>}", "Sign a, Sign b"),
    ]);
}

#[test]
fn a_name_that_only_ends_like_padding_is_a_field() {
    verdicts(&[
        ("{row_pad:u8 col_pad:u8}", "{colPad:u8 rowPad:u8}", "Offset col_pad, Offset row_pad"),
        ("{n:u64 pages_unused:u16}", "{n:u64 pagesUnused:u64}", "Size pages_unused"),
        ("{n:u64 x_padding:u64}", "{n:u64 x_padding:u32}", "Size x_padding"),
        ("{seats_reserved:f32}", "{seats_reserved:u32}", "Kind seats_reserved"),
        ("{n:u32 m:u64}", "{n:u32 inner_padding:f32 m:u64}", "Missing inner_padding"),
        ("{n:u32 inner_padding:f32 m:u64}", "{n:u32 m:u64}", "Extra inner_padding"),
        ("{n:u32 m:u64}", "{n:u32 dwReserved:u32 m:u64}", "LikeFiller dwReserved"),
        ("{sll_n:u32 m:u64}", "{sll_n:u32 sll_pad:u32 m:u64}", "LikeFiller sll_pad"),
        ("{n:u32 stat_pad1:u32 m:u64}", "{n:u32 m:u64}", "LikeFiller stat_pad1"),
        ("{n:u32 _pad:u32 m:u64}", "{n:u32 __libc_reserved:u32 m:u64}", ""),
        ("{n:u64 f_spare:[2]u32}", "{n:u64 f_spare:[1]u32}", "LikeFiller f_spare"),
        ("{_pad:u32 total:u32}", "{count:u32 pad:u32}", "LikeFiller total"),
    ]);
}

#[test]
fn what_passes_by_its_bytes_alone_is_a_warning_unless_it_is_private() {
    verdicts(&[
        ("{n:u16 _a:u64}", "{n:u16 _pad:[14]u8 z:[0]u64}", "Hole _pad"),
        ("{label:[12]u8}", "!1{text:[8]u8 scale:f32}", "StandIn label"),
        ("{_label:[12]u8}", "!1{text:[8]u8 scale:f32}", ""),
        ("{p:[5]u8 q:[3]u8}", "{a:[3]u8 b:[5]u8}", "Crossing p, Boundary p"),
        ("{p:[3]u8 q:u8}", "{a:u8 b:[3]u8}", "Crossing p"),
        ("{p:[2]f32 q:[2]f32}", "{m:[2][2]f32}", ""),
        ("{raw:[4]u8}", "{s:{a:i8 b:[3]i8}}", "Sign raw"),
        ("!16{_x:[16]u8}", "{x:f128}", ""),
        ("{x:!16{_bytes:[16]u8}}", "{x:f128}", ""),
        ("!8{_lo:u32 _hi:u32}", "{x:f64}", ""),
        ("{first:{_x:u64} n:u64}", "{head:{_x:u8} n:u64}", "LikeFiller first"),
        ("{_all:[2]{n:u8 flags:u8}}", "{all:[2]{n:u8 on:bits1}}", "BitStorage _all"),
        ("<_bits:u32>", "!4{x:bits4}", ""),
        ("{_all:[2]{y:u8 x:u8}}", "{points:[2]{x:u8 y:u8}}", "LikeFiller _all"),
    ]);
}

#[test]
fn a_flexible_array_of_any_name_has_an_offset_and_an_element() {
    let c = "{n:u32 k:u8 body:[0]u8}";
    verdicts(&[
        ("{n:u32 k:u8 rest:[0]u8}", c, ""),
        ("{n:u32 k:u8 _pad:u8 rest:[0]u8}", c, "Offset rest"),
        ("{n:u32 k:u8 rest:[0]u16}", c, "Offset rest"),
        ("{n:u32 k:u8 _rest:[0]u32}", c, "LikeFiller _rest"),
        ("{n:u32 rest:[0]u8 k:u8}", c, "LikeFiller rest"),
        ("{n:u32 k:u8 _align:[0]u32}", c, ""),
    ]);
}

#[test]
fn members_of_unions_and_anonymous_members_may_be_regrouped() {
    verdicts(&[
        ("<q:{a:u32 b:u32} p:{a:u64}>", "<one:{a:u64} two:{a:u32 b:u32}>", ""),
        ("<x:u8 p:ptr i:i32>", "<x:u8 inner:<p:ptr i:i32>>", ""),
        ("<x:u8 inner:<p:ptr i:i32>>", "<x:u8 p:ptr i:i32>", ""),
        ("<p:ptr i:i32>", "{inner:<p:ptr i:i32>}", ""),
        ("<On:{tag:enum8 0:f32}>", "<tag:u8 :{on_tag:u8 on:f32}>", ""),
        ("{n:u32 all:{anon:{a:u16 b:u16} z:u32}}", "{n:u32 :{a:u16 b:u16} z:u32}", ""),
        ("{x:u32 anon:{b:u32 c:u32}}", "{:{a:u32 :{b:u32 c:u32}}}", ""),
        ("<x:u8 inner:<i:ptr p:i32>>", "<x:u8 p:ptr i:i32>", "MissingAlternative i"),
        ("{anon:{a:u32} y:u32}", "{x:u32 :{a:u32}}", "Missing x, Offset anon, Extra y"),
        ("{a:u16 anon:{b:u16}}", "{:{a:u16 :{b:u16}}}", ""),
    ]);
}

#[test]
fn a_skipped_member_is_excused_but_the_rest_is_not() {
    verdicts(&[
        ("{?a:f32 b:u32}", "{a:u32 b:u32}", ""),
        ("{a:f32 b:u32}", "{?a:u32 b:u32}", ""),
        ("{?a:u8 b:u8 n:u32}", "{a:u16 b:u8 n:u32}", "Offset b"),
        ("{a:u8 ?x:u8 n:u32}", "{a:u8 n:u32}", ""),
        ("{a:u8 n:u32}", "{a:u8 ?x:u8 n:u32}", ""),
        ("{a:u8 n:u32}", "{:{a:u8 ?x:u8} n:u32}", ""),
        ("{a:f32 b:f32}", "!4{?x:u64}", ""),
    ]);
}
