use layout_core::{DataLayout, Target};

#[test]
fn every_target_parses_and_prints_back() {
    for target in Target::all() {
        let layout = DataLayout::parse(target.datalayout()).unwrap();
        assert_eq!(layout.endian(), target.endian());
        assert_eq!(DataLayout::parse(&layout.to_string()), Ok(layout));
    }
}
