//! Source that is easy to misread. Each package is built and run, and gives the sizes that we must.

use std::process::Command;

use layout_cli::rust::RustOptions;
use testkit::process::stdout_of;

use crate::support::{assert_has, refusal, size, tree, types_in};

/// A crate's name, edition and source.
type Crate<'a> = (&'a str, &'a str, &'a str);

/// `answered` must have rustc's sizes, and each of `refused` a reason with this in it.
fn compare(crates: &[Crate<'_>], answered: &[&str], refused: &[(&str, &str)]) {
    let [(_, edition, source), dependencies @ ..] = crates else { panic!("no crate") };
    let manifest = |name, edition| format!("[package]\nname = \"{name}\"\nedition = \"{edition}\"\n");
    let sizes = answered.iter().map(|ty| format!("println!(\"{{}}\", std::mem::size_of::<{ty}>());"));
    let mut files = vec![
        ("Cargo.toml".into(), manifest("main", edition) + "[workspace]\n[dependencies]\n"),
        ("src/main.rs".into(), format!("{source}\nfn main() {{ {} }}", sizes.collect::<String>())),
    ];
    for (name, edition, source) in dependencies {
        files[0].1 += &format!("{name} = {{ path = \"{name}\" }}\n");
        files.push((format!("{name}/Cargo.toml"), manifest(name, edition)));
        files.push((format!("{name}/src/lib.rs"), (*source).into()));
    }
    let directory = tree(&files.iter().map(|(path, text)| (&**path, &**text)).collect::<Vec<_>>());
    let mut cargo = Command::new("cargo");
    let rustc =
        stdout_of(cargo.args(["run", "--offline", "--target-dir=target"]).current_dir(directory.path()));
    let host = stdout_of(Command::new("rustc").arg("--print=host-tuple"));
    let read = types_in(directory.path(), host.trim(), &RustOptions::default());
    assert_eq!(rustc.lines().count(), answered.len());
    for (ty, rustc) in answered.iter().zip(rustc.lines()) {
        assert_eq!(size(&read, ty).to_string(), rustc, "{ty}");
    }
    for (ty, reason) in refused {
        assert_has(&refusal(&read, ty).reason, reason);
    }
}

#[test]
fn fragments_end_where_the_grammar_does() {
    let source = "
        macro_rules! field { ($e:expr) => { #[repr(C)] struct A(u8); }; ($n:ident: $t:ty) => { #[repr(C)] struct A { $n: $t } } }
        field!(a: u64);
        macro_rules! statement { ($s:stmt) => { 1 }; ($($t:tt)*) => { 2 } }
        #[repr(C)] struct B([u8; statement!(let a: Foo<u8, u8> = 1)]);
        #[repr(C)] struct C([u8; statement!({ a } - b)]);
        macro_rules! pattern { ($p:pat) => { 1 }; ($($t:tt)*) => { 2 } }
        #[repr(C)] struct D([u8; pattern!(a: u8)]);";
    compare(&[("main", "2021", source)], &["A", "B", "C", "D"], &[]);
}

#[test]
fn an_arrow_to_the_left_is_one_token_that_may_open_arguments() {
    let source = "
        macro_rules! count { () => { 0 }; ($t:tt $($rest:tt)*) => { 1 + count!($($rest)*) } }
        #[repr(C)] struct A([u8; count!(<- < - <-> 1u8.1)]);
        #[repr(C)] struct Signed<const N: i8>(u16);
        #[repr(C)] struct B(Signed<-1>);";
    compare(&[("main", "2021", source)], &["A", "B"], &[]);
}

#[test]
fn a_doc_comment_is_nothing_in_a_pattern_and_an_attribute_in_a_call() {
    let source = r#"
        macro_rules! ignores { (/** d */ x) => { 1 }; ($($t:tt)*) => { 2 } }
        #[repr(C)] struct A([u8; ignores!(x)]);
        #[repr(C)] struct B([u8; ignores!(/** d */ x)]);
        macro_rules! empty { (#[doc = ""]) => { 1 }; (#[doc = $text:literal]) => { 2 } }
        #[repr(C)] struct C([u8; empty!(/** d */)]);
        macro_rules! length { (#[doc = $text:literal]) => { $text.len() } }
        #[repr(C)] struct Length([u8; length!(/** d */)]);
        macro_rules! exact { (#[doc = r"d"]) => { 1 }; ($($t:tt)*) => { 2 } }
        #[repr(C)] struct Exact([u8; exact!(/**d*/)]);
        macro_rules! same { ($($t:tt)*) => { $($t)* } }
        same! { macro_rules! passed { (/** d */ x) => { 1 }; (x) => { 2 } } }
        #[repr(C)] struct Passed([u8; passed!(x)]);"#;
    let refused = [("Length", "documentation"), ("Exact", "doc comment"), ("Passed", "doc comment")];
    compare(&[("main", "2021", source)], &["A", "B", "C"], &refused);
}

#[test]
fn a_macro_keeps_the_edition_of_its_own_crate() {
    let macros = "
        #[macro_export] macro_rules! pattern { ($p:pat) => { 1 }; ($($t:tt)*) => { 2 } }
        #[macro_export] macro_rules! expression { ($e:expr) => { 1 }; ($($t:tt)*) => { 2 } }
        #[macro_export] macro_rules! ty { ($t:ty) => { 1 }; ($t:tt) => { 2 } }
        #[macro_export] macro_rules! keyword { ($($m:tt)*) => { $($m)*!(async) } }
        #[macro_export] macro_rules! define { (macro_rules! $n:ident) => { macro_rules! $n { ($p:pat) => { 1 }; ($a:tt | $b:tt) => { 2 } } } }
        #[macro_export] macro_rules! global { () => { ::old::Word } }
        pub type Word = u16;";
    let source = "
        mod hidden { pub type Word = u64; }
        extern crate new; extern crate old as real; use hidden as old;
        real::define!(macro_rules! of_old); new::define!(macro_rules! of_new);
        #[repr(C)] struct A([u8; real::pattern!(1 | 2)], [[u8; 10]; new::pattern!(1 | 2)]);
        #[repr(C)] struct B([u8; real::expression!(_)], [[u8; 10]; new::expression!(const { 1 })]);
        #[repr(C)] struct C([u8; real::keyword!(new::ty)], [[u8; 10]; new::keyword!(real::ty)]);
        #[repr(C)] struct D([u8; of_old!(1 | 2)], [[u8; 10]; of_new!(1 | 2)]);
        #[repr(C)] struct E(real::global!());
        #[repr(C)] struct F(new::global!());";
    for edition in ["2015", "2021"] {
        let crates = [("main", edition, source), ("old", "2015", macros), ("new", "2024", macros)];
        compare(&crates, &["A", "B", "C", "D", "E", "F"], &[]);
    }
}

#[test]
fn local_inner_macros_holds_for_the_names_that_the_macro_wrote() {
    let dependency = "
        #[macro_export] macro_rules! item { ($n:ident) => { #[repr(C)] struct $n(u8); } }
        #[macro_export] macro_rules! number { () => { 3 } }
        #[macro_export(local_inner_macros)] macro_rules! define { ($n:ident) => { item!($n); } }
        #[macro_export(local_inner_macros)] macro_rules! holder { ($n:ident) => { #[repr(C)] struct $n([u8; number!()]); } }
        #[macro_export(local_inner_macros)] macro_rules! same { ($($t:tt)*) => { $($t)* } }
        #[macro_export(local_inner_macros)] macro_rules! by_name { ($m:ident) => { $m!(number) } }";
    let source = "
        macro_rules! item { ($n:ident) => { #[repr(C)] struct $n(u64); } }
        macro_rules! number { () => { 5 } }
        macro_rules! call { ($m:ident) => { $m!() } }
        a::define!(A); a::holder!(B); a::same!(item!(C););
        #[repr(C)] struct D([u8; a::by_name!(call)]);";
    compare(&[("main", "2021", source), ("a", "2021", dependency)], &["A", "B", "C", "D"], &[]);
}

#[test]
fn macros_are_looked_up_in_rustcs_order() {
    let macros = |n| {
        format!(
            "#[macro_export] macro_rules! number {{ () => {{ {n} }} }}
             #[macro_export] macro_rules! item {{ ($n:ident) => {{ #[repr(C)] pub struct $n([u8; {n}]); }} }}"
        )
    };
    let a = macros(1) + "#[macro_export] macro_rules! cfg { ($t:tt) => { 7 } }";
    let b = macros(2);
    let source = "
        #[macro_use] extern crate a;
        #[repr(C)] struct A([u8; cfg!(unix) as usize]);
        mod imported { #[repr(C)] pub struct B([u8; number!()]); use b::number; }
        mod textual { use b::*; macro_rules! number { () => { 3 } } #[repr(C)] pub struct C([u8; number!()]); }
        macro_rules! outer { ($n:ident) => { item!($n); } }
        mod late { use a::*; outer!(D); use b::item; }
        mod own { macro_rules! mine { ($n:ident) => { #[repr(C)] pub struct $n(u8); } } pub(crate) use mine as item; }
        mod later { use crate::own::*; outer!(Early); use b::item; }";
    let answered = ["A", "imported::B", "textual::C", "late::D"];
    let refused = [("later::Early", "move the import up")];
    compare(&[("main", "2021", source), ("a", "2021", &a), ("b", "2021", &b)], &answered, &refused);

    let source =
        "#[macro_use] extern crate a; #[macro_use] extern crate b; #[repr(C)] struct Both([u8; number!()]);";
    compare(&[("main", "2021", source), ("a", "2021", &a), ("b", "2021", &b)], &["Both"], &[]);
}

#[test]
fn a_macros_variables_are_not_those_of_the_macro_that_it_defines() {
    let source = "
        macro_rules! define { ($d:tt $v:ident) => { macro_rules! inner { ($d x:tt $d $v:tt) => { $d $v * 10 + $d x } } } }
        define!($ x);
        #[repr(C)] struct A([u8; inner!(1 2)]);
        macro_rules! fixed { ($e:expr) => { macro_rules! equal { ($e) => { 1 }; ($t:tt) => { 2 } } #[repr(C)] struct B([u8; equal!($e)]); } }
        fixed!(1);
        macro_rules! root { ($crate) => { 1 }; ($($t:tt)*) => { 2 } }
        macro_rules! pass { () => { root!($crate) } }
        #[repr(C)] struct C([u8; pass!()]);";
    compare(&[("main", "2021", source)], &["A", "B", "C"], &[]);
}

#[test]
fn an_associated_item_is_taken_only_from_the_impl_that_must_have_it() {
    let dependency =
        "#[macro_export] macro_rules! inherent { ($t:ty) => { impl $t { const N: usize = 6; } } }";
    let source = "
        trait Any { type Raw; } impl<T> Any for T { type Raw = u8; }
        trait Own { type Raw; const N: usize; }
        macro_rules! own { ($($t:ident)*) => { $(struct $t; impl Own for $t { type Raw = u64; const N: usize = 2; })* } }
        own!(X Y Z);
        #[repr(C)] struct A(<X as Any>::Raw);
        #[repr(C)] struct B(<X as Own>::Raw);
        macro_rules! member { () => { const N: usize = 5; } }
        impl Y { member!(); }
        a::inherent!(Z);
        #[repr(C)] struct C([u8; Y::N]);
        #[repr(C)] struct D([u8; Z::N]);
        #[repr(C)] struct E([u8; X::N]);

        trait Wide<T = u8> { type Out; } impl Wide for X { type Out = u8; } impl Wide<u16> for X { type Out = u16; }
        #[repr(C)] struct Arguments(<X as Wide<u16>>::Out);
        trait Usual { const M: usize = 1; } impl Usual for X {}
        mod apart { pub trait Other { const M: usize; } impl Other for super::X { const M: usize = 2; } }
        #[repr(C)] struct Defaulted([u8; X::M]);
        struct G<T>(T); impl<T: Copy> G<T> { const K: usize = 1; }
        trait Fallback { const K: usize = 2; } impl<T> Fallback for G<T> {}
        #[repr(C)] struct Unmet([u8; G::<X>::K]);";
    let refused = ["Arguments", "Defaulted", "Unmet"].map(|ty| (ty, "`impl`"));
    compare(&[("main", "2021", source), ("a", "2021", dependency)], &["A", "B", "C", "D", "E"], &refused);
}

#[test]
fn a_parameter_has_the_members_of_its_bounds() {
    let source = "
        trait Any { type Raw; } impl<T> Any for T { type Raw = u8; }
        trait Own { type Raw; const N: usize; } trait Below: Sized + Own {}
        struct X; impl X { const N: usize = 1; } impl Own for X { type Raw = u64; const N: usize = 2; } impl Below for X {}
        #[repr(C)] struct Blanket<T: Any>(T::Raw);
        #[repr(C)] struct A(Blanket<X>);
        const fn n<T>() -> usize where T: Below { T::N * 10 + <T>::N }
        #[repr(C)] struct B([u8; n::<X>()]);
        struct Holder<T>(T); impl<T: Own> Holder<T> { const N: usize = T::N; }
        #[repr(C)] struct C([u8; Holder::<X>::N]);
        trait Sum { type Output; } impl Sum for u8 { type Output = u64; }
        #[repr(C)] struct Added<T: std::ops::Add>(T::Output);
        #[repr(C)] struct Standard(Added<u8>);
        impl std::ops::Neg for X { type Output = u16; fn neg(self) -> u16 { 0 } }
        #[repr(C)] struct Negated<T: std::ops::Neg>(T::Output);
        #[repr(C)] struct D(Negated<X>);";
    compare(&[("main", "2021", source)], &["A", "B", "C", "D"], &[("Standard", "which trait")]);
}

#[test]
fn an_import_starts_where_its_edition_says() {
    let macros = "#[macro_export] macro_rules! import { () => { use words::Word; } }";
    let source = "
        mod words { pub type Word = u16; }
        mod a { mod words { pub type Word = u64; } old::import!(); #[repr(C)] pub struct S(Word); }
        mod b { mod words { pub type Word = u64; } new::import!(); #[repr(C)] pub struct S(Word); }";
    let crates = [("main", "2021", source), ("old", "2015", macros), ("new", "2024", macros)];
    compare(&crates, &["a::S", "b::S"], &[]);
}

#[test]
fn a_trait_object_needs_no_dyn_before_2021() {
    let source = "
        trait Own {}
        #[repr(C)] struct A(Box<Own>);
        #[repr(C)] struct B(Box<'static + Own>);
        #[repr(C)] struct C(&'static (Own + Send));
        #[repr(C)] struct D(*const for<'a> Fn(&'a u8));
        #[repr(C)] struct E(Box<ToString>);
        #[repr(C)] struct F(*mut std::hash::Hasher);
        use std::io::prelude::*;
        #[repr(C)] struct G(*mut Seek);";
    compare(&[("main", "2015", source)], &[], &["A", "B", "C", "D", "E", "F", "G"].map(|ty| (ty, "wide")));
}
