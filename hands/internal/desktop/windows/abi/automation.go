package abi

// Control types.
const (
	UIA_ButtonControlTypeId      = 50000
	UIA_CheckBoxControlTypeId    = 50002
	UIA_ComboBoxControlTypeId    = 50003
	UIA_EditControlTypeId        = 50004
	UIA_HyperlinkControlTypeId   = 50005
	UIA_ImageControlTypeId       = 50006
	UIA_ListItemControlTypeId    = 50007
	UIA_ListControlTypeId        = 50008
	UIA_MenuControlTypeId        = 50009
	UIA_MenuBarControlTypeId     = 50010
	UIA_MenuItemControlTypeId    = 50011
	UIA_ProgressBarControlTypeId = 50012
	UIA_RadioButtonControlTypeId = 50013
	UIA_ScrollBarControlTypeId   = 50014
	UIA_SliderControlTypeId      = 50015
	UIA_SpinnerControlTypeId     = 50016
	UIA_TabItemControlTypeId     = 50019
	UIA_TextControlTypeId        = 50020
	UIA_ToolBarControlTypeId     = 50021
	UIA_TreeControlTypeId        = 50023
	UIA_TreeItemControlTypeId    = 50024
	UIA_GroupControlTypeId       = 50026
	UIA_DataGridControlTypeId    = 50028
	UIA_DataItemControlTypeId    = 50029
	UIA_DocumentControlTypeId    = 50030
	UIA_SplitButtonControlTypeId = 50031
	UIA_WindowControlTypeId      = 50032
	UIA_PaneControlTypeId        = 50033
	UIA_HeaderItemControlTypeId  = 50035
	UIA_TableControlTypeId       = 50036
)

// Properties.
const (
	UIA_ControlTypePropertyId                       = 30003
	UIA_NamePropertyId                              = 30005
	UIA_HasKeyboardFocusPropertyId                  = 30008
	UIA_IsEnabledPropertyId                         = 30010
	UIA_ClassNamePropertyId                         = 30012
	UIA_IsPasswordPropertyId                        = 30019
	UIA_NativeWindowHandlePropertyId                = 30020
	UIA_IsOffscreenPropertyId                       = 30022
	UIA_FrameworkIdPropertyId                       = 30024
	UIA_IsInvokePatternAvailablePropertyId          = 30031
	UIA_ValueValuePropertyId                        = 30045
	UIA_ValueIsReadOnlyPropertyId                   = 30046
	UIA_RangeValueValuePropertyId                   = 30047
	UIA_RangeValueMinimumPropertyId                 = 30049
	UIA_RangeValueMaximumPropertyId                 = 30050
	UIA_ExpandCollapseExpandCollapseStatePropertyId = 30070
	UIA_SelectionItemIsSelectedPropertyId           = 30079
	UIA_ToggleToggleStatePropertyId                 = 30086
)

// Patterns.
const (
	UIA_InvokePatternId         = 10000
	UIA_ValuePatternId          = 10002
	UIA_RangeValuePatternId     = 10003
	UIA_ExpandCollapsePatternId = 10005
	UIA_SelectionItemPatternId  = 10010
	UIA_TextPatternId           = 10014
	UIA_TogglePatternId         = 10015
	UIA_ScrollItemPatternId     = 10017
)

// States, places and errors.
const (
	ToggleState_On                 = 1
	ToggleState_Indeterminate      = 2
	ExpandCollapseState_Collapsed  = 0
	ExpandCollapseState_LeafNode   = 3
	TextPatternRangeEndpoint_Start = 0
	TextPatternRangeEndpoint_End   = 1
	UIA_E_ELEMENTNOTAVAILABLE      = 0x80040201
)
